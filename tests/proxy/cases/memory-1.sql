-- Remembered reasoning in format 1. Every later release must read it, so never edit it.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE entries (
            number INTEGER PRIMARY KEY, exact BLOB NOT NULL, loose BLOB NOT NULL,
            history BLOB NOT NULL, text TEXT);
INSERT INTO "entries" VALUES(1,X'85D6634043621F58235B0F0BA72BF26D',X'93166E6E76EEF2AB39EBC15F2C9B5682',X'F974C4FCF0EB5BA5','先查天气。');
CREATE TABLE salt (value BLOB NOT NULL);
INSERT INTO "salt" VALUES(X'D73D378B2585C17A7E5B691A45BA31F170C784D424F2CD6E1E2E7C2A8CB4E91D');
CREATE INDEX entries_by_exact ON entries (exact);
CREATE INDEX entries_by_loose ON entries (loose, exact);
COMMIT;
