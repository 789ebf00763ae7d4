UPDATE version SET version = 2;

CREATE INDEX ON sessions ("user", needs_model) WHERE due_ms IS NOT NULL;
CREATE INDEX ON commits (at);

ALTER TABLE turn ADD waits boolean DEFAULT false, ADD run bigint DEFAULT 0;
CREATE INDEX ON turn (session, rowid);
CREATE INDEX ON turn (owner);
CREATE INDEX ON turn (waits) WHERE NOT done;

CREATE TABLE job (
  name bytea PRIMARY KEY, id bigint, revision bigint, agent bytea, rules bytea, input bytea,
  source bytea, shards bigint, held bigint, pulse bigint);
CREATE TABLE job_shard (
  job bigint, number bigint, stage bigint, marks bytea, usage bytea, demands bytea, outcomes bytea,
  PRIMARY KEY (job, number));

CREATE TABLE files (
  journal bigint REFERENCES journals ON DELETE CASCADE, id bytea, bytes bytea NOT NULL,
  PRIMARY KEY (journal, id));
