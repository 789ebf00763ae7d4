-- Text is bytea throughout, since a user's may hold a zero byte, which PostgreSQL's text may not.

CREATE TABLE version AS SELECT 1::bigint AS version;

-- The tables of tine.db.

CREATE TABLE sessions (
  id bigserial PRIMARY KEY, name bytea, "user" bytea, opened_ms bigint, reuses_name boolean,
  active_ms bigint, expires_ms bigint, turns bigint, ended_ms bigint, expired boolean,
  unannounced boolean, due_ms bigint, failures bigint, needs_model boolean, read_up_to bigint);
CREATE INDEX ON sessions (name, id);
CREATE INDEX ON sessions ("user", due_ms) WHERE "user" != '';
CREATE INDEX ON sessions (due_ms, id) WHERE due_ms IS NOT NULL;
CREATE INDEX ON sessions (expires_ms) WHERE ended_ms IS NULL;
CREATE INDEX ON sessions (id) WHERE unannounced;

CREATE TABLE messages (
  id bigserial PRIMARY KEY, "user" bytea, session bigint, at_ms bigint, is_search boolean,
  text bytea);
CREATE INDEX ON messages (session, id);
CREATE INDEX ON messages ("user", is_search, id);

CREATE TABLE entries (
  "user" bytea, key bytea, hard boolean, text bytea, quote bytea, keywords bytea, scope bytea,
  at_ms bigint, message bigint, sessions bytea, PRIMARY KEY ("user", key));

CREATE TABLE notes (
  id bigserial PRIMARY KEY, "user" bytea, layer bigint, text bytea, at_ms bigint, session bigint,
  sources bytea, lineage bigint, clustered boolean);
CREATE INDEX ON notes ("user", layer, id);

CREATE TABLE users (
  "user" bytea PRIMARY KEY, revision bigint, tombstones bytea, profile bytea, unscored bytea);

-- Tells a writer whose connection broke during COMMIT whether that took effect.
CREATE TABLE commits (token bigint PRIMARY KEY, at timestamptz DEFAULT now());

-- Traces. `fence` rises with each new owner, and a write needs the present one.

CREATE TABLE journals (
  id bigserial PRIMARY KEY, kind text NOT NULL, name bytea NOT NULL, size bigint DEFAULT 0,
  written timestamptz DEFAULT now(), fence bigint DEFAULT 0, claim bigint,
  held boolean DEFAULT false, lease_until timestamptz DEFAULT now(), UNIQUE (kind, name)
) WITH (fillfactor = 70);

CREATE TABLE chunks (
  journal bigint REFERENCES journals ON DELETE CASCADE, at bigint, bytes bytea NOT NULL,
  PRIMARY KEY (journal, at));

DO $$ BEGIN
  ALTER TABLE chunks ALTER bytes SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
END $$;

-- The ledger of turns.

CREATE TABLE turn (
  id bytea PRIMARY KEY, owner bytea, session bytea, fingerprint bytea, form bigint, at_s bigint,
  done boolean, chat bytea, rowid bigserial, cancelled boolean DEFAULT false);
CREATE INDEX ON turn (chat) WHERE chat IS NOT NULL;
CREATE INDEX ON turn (session) WHERE chat IS NOT NULL;
CREATE INDEX ON turn (session) WHERE NOT done;
CREATE INDEX ON turn (at_s);

-- The runtimes that share a provider's rate limit.
CREATE TABLE members (id bigint PRIMARY KEY, provider bytea, until timestamptz);
