import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('sessions_app', '0009_owners'),
    ]

    operations = [
        migrations.CreateModel(
            name='PushedVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('owner', models.TextField()),
                ('path', models.TextField(help_text='The machine that sent the log, and its number there.')),
                ('source', models.TextField()),
                ('key', models.TextField(help_text='Its key on that machine.')),
                ('changed_at', models.BigIntegerField(help_text='When that machine last wrote to it.')),
            ],
        ),
        migrations.CreateModel(
            name='UploadPiece',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('owner', models.TextField()),
                ('digest', models.TextField(help_text='The hash of its uncompressed bytes.')),
                ('received_at', models.BigIntegerField(db_index=True)),
                ('size', models.BigIntegerField(help_text='Its number of uncompressed bytes.')),
                ('data', models.BinaryField()),
            ],
        ),
        migrations.RemoveIndex(
            model_name='session',
            name='session_owner',
        ),
        migrations.AddIndex(
            model_name='session',
            index=models.Index(condition=models.Q(('owner__gt', '')), fields=['owner', 'updated_at'], name='session_owner'),
        ),
        migrations.AddField(
            model_name='pushedversion',
            name='session',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='sessions_app.session'),
        ),
        migrations.AddConstraint(
            model_name='uploadpiece',
            constraint=models.UniqueConstraint(fields=('owner', 'digest'), name='upload_piece_identity'),
        ),
        migrations.AddConstraint(
            model_name='pushedversion',
            constraint=models.UniqueConstraint(fields=('owner', 'path'), name='pushed_version_place'),
        ),
    ]
