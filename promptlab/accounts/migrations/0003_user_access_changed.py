from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_token_use_and_invitations"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="access_changed",
            field=models.DateTimeField(editable=False, null=True),
        ),
    ]
