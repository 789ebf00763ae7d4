UPDATE version SET version = 2;

CREATE INDEX ON sessions ("user", needs_model) WHERE due_ms IS NOT NULL;
CREATE INDEX ON commits (at);

ALTER TABLE turn ADD waits boolean DEFAULT false, ADD run bigint DEFAULT 0;
CREATE INDEX ON turn (session, rowid);
CREATE INDEX ON turn (owner);
CREATE INDEX ON turn (waits) WHERE NOT done;
