from django.db import migrations

# Workers split and fold the words, so the tokenizer only has spaces to find, and positions are never needed.
SEARCH = (
    "CREATE VIRTUAL TABLE search_index USING fts5(words, content='', detail=none, columnsize=0, tokenize=ascii)",
    "INSERT INTO search_index (search_index, rank) VALUES ('automerge', 16)",
    "INSERT INTO search_index (search_index, rank) VALUES ('hashsize', 16777216)",
    "CREATE TABLE search_word (word TEXT PRIMARY KEY) WITHOUT ROWID",
)


class Migration(migrations.Migration):
    dependencies = [("sessions_app", "0001_initial")]
    operations = [migrations.RunSQL(SEARCH, ["DROP TABLE search_index", "DROP TABLE search_word"])]
