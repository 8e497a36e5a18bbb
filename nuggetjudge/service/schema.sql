CREATE TABLE benchmark (
    one INTEGER PRIMARY KEY CHECK (one = 1),
    fingerprint TEXT NOT NULL,
    has_private INTEGER NOT NULL,
    closed INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE teams (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    token_sha256 TEXT,
    quota INTEGER NOT NULL,
    score_quota INTEGER NOT NULL
);
CREATE TABLE spending (
    team TEXT NOT NULL,
    kind TEXT NOT NULL,
    time REAL NOT NULL,
    amount INTEGER NOT NULL
);
CREATE INDEX spending_by_team ON spending (team, kind, time);
CREATE TABLE submissions (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    team TEXT NOT NULL,
    run TEXT NOT NULL,
    time REAL NOT NULL,
    sha256 TEXT NOT NULL,
    warnings TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    due REAL NOT NULL DEFAULT 0,
    problem TEXT,
    UNIQUE (team, sha256)
);
CREATE TABLE bodies (
    submission TEXT PRIMARY KEY REFERENCES submissions (id),
    gzipped BLOB NOT NULL
);
CREATE TABLE results (
    submission TEXT NOT NULL REFERENCES submissions (id),
    stage TEXT NOT NULL CHECK (stage IN ('public', 'all')),
    outcome TEXT NOT NULL,
    zipped BLOB NOT NULL,
    PRIMARY KEY (submission, stage)
);
