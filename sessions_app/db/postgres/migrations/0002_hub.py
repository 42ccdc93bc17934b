from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("postgres", "0001_initial")]
    operations = [migrations.RunSQL("ALTER TABLE store ADD is_hub boolean NOT NULL DEFAULT false")]
