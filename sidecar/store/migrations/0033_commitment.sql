-- +goose Up

-- The column held tells that the archive is seen to hold the original, which then waits only for storage commitment.
-- The column commitment_due tells that the archive is to be asked for that.
-- The column failure_reason is the archive's last reason for not committing, or 0.
ALTER TABLE originals ADD COLUMN held BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE originals ADD COLUMN commitment_due BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE originals ADD COLUMN failure_reason INTEGER NOT NULL DEFAULT 0;
CREATE INDEX originals_held ON originals (archive, commitment_due) WHERE held = TRUE;

-- The requests for storage commitment that Akin has made. An original may be in several, as an answer may come late.
CREATE TABLE commitments_asked (
    transaction_uid TEXT NOT NULL,
    original        TEXT NOT NULL REFERENCES originals ON DELETE CASCADE,
    asked_at        BIGINT NOT NULL,
    PRIMARY KEY (transaction_uid, original)
);
CREATE INDEX commitments_asked_by_original ON commitments_asked (original);

-- The requests for storage commitment that modalities have made, until they have the result.
CREATE TABLE commitments_owed (
    caller          TEXT NOT NULL,
    transaction_uid TEXT NOT NULL,
    archive         TEXT NOT NULL,
    relay_uid       TEXT NOT NULL UNIQUE,
    stage           TEXT NOT NULL,
    items           TEXT NOT NULL,
    received_at     BIGINT NOT NULL,
    due_at          BIGINT NOT NULL,
    PRIMARY KEY (caller, transaction_uid)
);

-- DICOM's audit messages name the study of each image.
ALTER TABLE audit_images ADD COLUMN study_instance_uid TEXT NOT NULL DEFAULT '';
