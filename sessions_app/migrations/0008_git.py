import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('sessions_app', '0007_failures'),
    ]

    operations = [
        migrations.AddField(
            model_name='filechange',
            name='line_hashes',
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name='filechange',
            name='reversed_key',
            field=models.TextField(db_index=True, default=''),
        ),
        migrations.AddField(
            model_name='filechange',
            name='time',
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name='session',
            name='branch',
            field=models.TextField(default='', help_text='The last Git branch that it was on.'),
        ),
        migrations.CreateModel(
            name='Checkout',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('branch', models.TextField(db_index=True)),
                ('event', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='sessions_app.event')),
                ('session', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='sessions_app.session')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Commit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('time', models.BigIntegerField(null=True)),
                ('counted', models.BooleanField(db_default=False, help_text="It is neither a fork's copy nor a repeated report.")),
                ('kind', models.TextField()),
                ('message', models.TextField()),
                ('hash', models.TextField(db_index=True)),
                ('branch', models.TextField(db_index=True)),
                ('on_session_branch', models.BooleanField()),
                ('position', models.IntegerField()),
                ('call', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='sessions_app.toolcall')),
                ('event', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='sessions_app.event')),
                ('session', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='sessions_app.session')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='PullRequest',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('time', models.BigIntegerField(null=True)),
                ('counted', models.BooleanField(db_default=False, help_text="It is neither a fork's copy nor a repeated report.")),
                ('url', models.TextField()),
                ('number', models.IntegerField()),
                ('title', models.TextField()),
                ('call', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='sessions_app.toolcall')),
                ('event', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='sessions_app.event')),
                ('session', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='sessions_app.session')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Worktree',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('folder', models.TextField()),
                ('main_folder', models.TextField()),
                ('event', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='sessions_app.event')),
                ('session', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='sessions_app.session')),
            ],
            options={
                'abstract': False,
            },
        ),
    ]
