import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0002_token_use_and_invitations'),
        ('audits', '0008_spot_checks'),
    ]

    operations = [
        migrations.CreateModel(
            name='OtlpSender',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('service', models.CharField(blank=True, max_length=200)),
                ('last_read', models.DateTimeField(blank=True, null=True)),
                ('last_seen', models.DateTimeField()),
                ('ignored', models.BooleanField(default=False)),
                ('cause', models.CharField(blank=True, choices=[('unrecognised', "None holds an agent's turn in a form that promptlab reads."), ('no_ids', 'They have no usable trace id or span id.'), ('no_content', 'They show an agent at work, but not what it said.')], max_length=20)),
                ('spans', models.PositiveBigIntegerField(default=0)),
                ('log_records', models.PositiveBigIntegerField(default=0)),
                ('example', models.CharField(blank=True, max_length=200)),
                ('trace_ids', models.JSONField(default=list)),
                ('first_unread', models.DateTimeField(blank=True, null=True)),
                ('shown_from', models.DateTimeField(blank=True, null=True)),
                ('token', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='accounts.apitoken')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('token', 'service'), name='one_otlp_sender')],
            },
        ),
    ]
