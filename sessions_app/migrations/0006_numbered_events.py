import django.db.models.deletion
from django.db import migrations, models

# This runs before the sessions are derived again, while the events still have the numbers that links name.
KEEP_PLACES = """
    INSERT INTO sessions_app_numberedevent (id, session_id, line, kind, ordinal)
    SELECT id, session_id, line, kind, row_number() OVER (PARTITION BY session_id, line, kind ORDER BY id)
    FROM sessions_app_event ORDER BY id
"""
# Its one row has the version of the code that last finished deriving the store.
CREATE_DERIVATION = "CREATE TABLE derivation (version TEXT NOT NULL); INSERT INTO derivation VALUES ('')"


class Migration(migrations.Migration):

    dependencies = [
        ('sessions_app', '0005_passed_over_files'),
    ]

    operations = [
        migrations.CreateModel(
            name='NumberedEvent',
            fields=[
                ('id', models.IntegerField(primary_key=True, serialize=False)),
                ('line', models.BigIntegerField()),
                ('kind', models.TextField()),
                ('ordinal', models.IntegerField(help_text="Its position among the line's events of this kind, counted from 1.")),
                ('session', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='sessions_app.session')),
            ],
        ),
        migrations.AddIndex(
            model_name='event',
            index=models.Index(models.F('id').bitrightshift(32), models.F('line'), name='event_line'),
        ),
        migrations.RunSQL(KEEP_PLACES, migrations.RunSQL.noop),
        migrations.RunSQL(CREATE_DERIVATION, 'DROP TABLE derivation'),
    ]
