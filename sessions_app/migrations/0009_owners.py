from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('sessions_app', '0008_git'),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name='forgotten',
            name='forgotten_identity',
        ),
        migrations.RemoveConstraint(
            model_name='session',
            name='session_identity',
        ),
        migrations.AddField(
            model_name='forgotten',
            name='owner',
            field=models.TextField(default='', help_text='On a hub, the member whose session it was.'),
        ),
        migrations.AddField(
            model_name='session',
            name='owner',
            field=models.TextField(default='', help_text='On a hub, the user name of the member who pushed it.'),
        ),
        migrations.AddIndex(
            model_name='session',
            index=models.Index(fields=['owner', 'updated_at'], name='session_owner'),
        ),
        migrations.AddConstraint(
            model_name='forgotten',
            constraint=models.UniqueConstraint(fields=('key', 'source', 'owner'), name='forgotten_identity'),
        ),
        migrations.AddConstraint(
            model_name='session',
            constraint=models.UniqueConstraint(fields=('key', 'source', 'owner'), name='session_identity'),
        ),
    ]
