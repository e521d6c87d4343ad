-- +goose Up

-- The questions that Akin has asked. What people answered of each picture is in the table work.
CREATE TABLE questions (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    archive    TEXT NOT NULL,
    reason     TEXT NOT NULL,
    suggestion TEXT NOT NULL,
    state      TEXT NOT NULL,
    -- Who was asked and when, or who answered and when.
    person     TEXT NOT NULL,
    at         BIGINT NOT NULL,
    code       TEXT NOT NULL
);
CREATE INDEX questions_by_state ON questions (state, at);

-- The images that a question shows. A row goes with its image, so a question keeps nothing of a forgotten patient.
CREATE TABLE question_images (
    question BIGINT NOT NULL REFERENCES questions ON DELETE CASCADE,
    place    INTEGER NOT NULL,
    instance BIGINT NOT NULL REFERENCES instances ON DELETE CASCADE,
    pixels   TEXT NOT NULL,
    excepted BOOLEAN NOT NULL,
    PRIMARY KEY (question, place)
);
CREATE INDEX question_images_by_instance ON question_images (instance);

-- The question that a piece of work answers, or 0.
ALTER TABLE work ADD COLUMN question BIGINT NOT NULL DEFAULT 0;
CREATE INDEX work_by_question ON work (question) WHERE question > 0;

ALTER TABLE instances ADD COLUMN taught BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX instances_taught ON instances (id) WHERE taught;
