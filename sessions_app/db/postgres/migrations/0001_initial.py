"""The tables and triggers that only a store in PostgreSQL has."""

from django.db import migrations

SEARCH = [
    "CREATE EXTENSION IF NOT EXISTS pg_trgm",
    "CREATE TABLE search_index (id bigint PRIMARY KEY, words bigint[] NOT NULL)",
    # Every search reads the whole list of pending entries, so that list is kept short.
    "CREATE INDEX search_index_words ON search_index USING gin (words) WITH (gin_pending_list_limit = 1024)",
    'CREATE TABLE search_word (hash bigint PRIMARY KEY, word text NOT NULL)',
    "CREATE INDEX search_word_fragments ON search_word USING gin (word gin_trgm_ops) WITH (gin_pending_list_limit = 512)",
    # Hashes do not compress, and their statistics would not help the planner.
    "ALTER TABLE search_index ALTER words SET STORAGE EXTERNAL, ALTER words SET STATISTICS 0",
]
# A client that polls by `changed_at` misses no write only if later commits have higher values. So each transaction
# checks its values as it commits, one transaction at a time, and raises those that another one has passed meanwhile.
STAMP_AT_COMMIT = """
CREATE FUNCTION stamp_at_commit() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    lowest bigint := nullif(current_setting('dshviz.lowest_stamp', true), '');
    stamp bigint;
BEGIN
    IF lowest IS NULL THEN
        PERFORM pg_advisory_xact_lock(1, 3);
        SELECT last_value + 1 INTO lowest FROM latest_stamp;
        PERFORM set_config('dshviz.lowest_stamp', lowest::text, true);
    END IF;
    IF TG_TABLE_NAME = 'sessions_app_session' THEN
        stamp := NEW.changed_at;
        UPDATE sessions_app_session SET changed_at = lowest WHERE id = NEW.id AND changed_at + 0 < lowest;
    ELSE
        stamp := NEW.forgotten_at;
        UPDATE sessions_app_forgotten SET forgotten_at = lowest WHERE id = NEW.id AND forgotten_at < lowest;
    END IF;
    PERFORM setval('latest_stamp', greatest(last_value, lowest, stamp)) FROM latest_stamp;
    RETURN NULL;
END $$
"""
AT_COMMIT = "INITIALLY DEFERRED FOR EACH ROW WHEN (pg_trigger_depth() = 0) EXECUTE FUNCTION stamp_at_commit()"
STAMPS = [
    "CREATE SEQUENCE latest_stamp",
    STAMP_AT_COMMIT,
    f"CREATE CONSTRAINT TRIGGER stamp AFTER UPDATE OF changed_at ON sessions_app_session {AT_COMMIT}",
    f"CREATE CONSTRAINT TRIGGER stamp AFTER INSERT OR UPDATE OF forgotten_at ON sessions_app_forgotten {AT_COMMIT}",
]
# Its one row has the store's format, and the key with which all processes sign cookies.
STORE = [
    "CREATE TABLE store (format integer NOT NULL, secret_key text NOT NULL)",
    "INSERT INTO store VALUES (0, gen_random_uuid()::text || gen_random_uuid()::text)",
]


class Migration(migrations.Migration):
    dependencies = [("sessions_app", "0006_numbered_events")]
    operations = [migrations.RunSQL([*SEARCH, *STAMPS, *STORE])]
