from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("audits", "0009_otlp_senders"),
    ]

    operations = [
        migrations.CreateModel(
            name="LaterSteps",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("trace_id", models.CharField(max_length=64)),
                ("is_read", models.BooleanField(default=False)),
                ("arrived", models.DateTimeField()),
                ("due", models.DateTimeField()),
                ("size", models.PositiveBigIntegerField()),
                ("size_when_read", models.PositiveBigIntegerField()),
                ("milestones", models.JSONField(default=list)),
                ("default_agent", models.CharField(max_length=200)),
                ("steps", models.TextField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["trace_id", "due", "id"], name="later_steps_latest"),
                    models.Index(
                        condition=models.Q(("is_read", False)),
                        fields=["trace_id", "due"],
                        name="later_steps_unread",
                    ),
                ],
            },
        ),
    ]
