BEGIN TRANSACTION;
CREATE TABLE contexts (number INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);
INSERT INTO "contexts" VALUES(1,'{"domain": "rescue", "adoption": 0.8, "openness": 0.0, "noise": 0.0, "slip": 0.05, "features": ["avoids_heat", "crosses_short_passages"], "prior": [0.0, 0.17, 0.8, 0.03]}');
CREATE TABLE events (
    person TEXT NOT NULL, domain TEXT NOT NULL, place TEXT NOT NULL, id TEXT NOT NULL,
    kind TEXT NOT NULL, stamp INTEGER NOT NULL, context INTEGER NOT NULL,
    plan_id TEXT, step INTEGER, action TEXT, feature TEXT, answer INTEGER, surprise REAL,
    choices INTEGER, likelihood BLOB);
INSERT INTO "events" VALUES('ana','rescue','017988647752690186889bb4b22b7ce2af72	0000000001~','9bb4b22b7ce2af72/1','watched',1798864775269018688,1,'9bb4b22b7ce2af72',1,'(move entrance room-c)','',NULL,NULL,2,X'78015B77387C6D4FFE237B0630F800A5213C06860FF6009A9606F0');
INSERT INTO "events" VALUES('ana','rescue','017988647752690388389bb4b22b7ce2af72	0000000002~','9bb4b22b7ce2af72/2','watched',1798864775269038838,1,'9bb4b22b7ce2af72',2,'(collect c room-c)','',NULL,NULL,4,X'7801636000810FF6600A4E3F80F21FD8030040AC049D');
INSERT INTO "events" VALUES('ana','rescue','017988647752690435459bb4b22b7ce2af72	0000000003~','9bb4b22b7ce2af72/3','watched',1798864775269043545,1,'9bb4b22b7ce2af72',3,'(move room-c room-d)','',NULL,NULL,3,X'7801636000810FF6600A0B0D00416C04BD');
INSERT INTO "events" VALUES('ana','rescue','017988647752690466209bb4b22b7ce2af72	0000000004~','9bb4b22b7ce2af72/4','watched',1798864775269046620,1,'9bb4b22b7ce2af72',4,'(collect d room-d)','',NULL,NULL,4,X'7801636000810FF6600A0B0D00416C04BD');
INSERT INTO "events" VALUES('ana','rescue','017988647752690499159bb4b22b7ce2af72	0000000005~','9bb4b22b7ce2af72/5','watched',1798864775269049915,1,'9bb4b22b7ce2af72',5,'(move room-d room-b)','',NULL,NULL,3,X'7801636000810FF6600A4E437820120033B6025F');
INSERT INTO "events" VALUES('ana','rescue','017988647752690528099bb4b22b7ce2af72	0000000006~','9bb4b22b7ce2af72/6','watched',1798864775269052809,1,'9bb4b22b7ce2af72',6,'(collect b room-b)','',NULL,NULL,3,X'7801636000810FF6600A0B0D00416C04BD');
INSERT INTO "events" VALUES('ana','rescue','017988647752690567359bb4b22b7ce2af72	0000000007~','9bb4b22b7ce2af72/7','watched',1798864775269056735,1,'9bb4b22b7ce2af72',7,'(move room-b room-a)','',NULL,NULL,2,X'7801636000810FF6600A0B0D00416C04BD');
INSERT INTO "events" VALUES('ana','rescue','017988647752690637969bb4b22b7ce2af72	0000000008~','9bb4b22b7ce2af72/8','watched',1798864775269063796,1,'9bb4b22b7ce2af72',8,'(collect a room-a)','',NULL,NULL,3,X'7801636000810FF6600A0B0D00416C04BD');
INSERT INTO "events" VALUES('ana','rescue','017988647752711872631798864775271173312-5ab16a36','1798864775271173312-5ab16a36','told',1798864775271187263,1,'',0,'','crosses_short_passages',1,NULL,0,NULL);
CREATE TABLE notices (person TEXT NOT NULL, context INTEGER, event_id TEXT);
CREATE TABLE people (person TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO "people" VALUES('ana');
CREATE TABLE plans (
    id TEXT PRIMARY KEY, person TEXT NOT NULL, phase TEXT NOT NULL, touched REAL NOT NULL,
    closed TEXT NOT NULL, progress TEXT NOT NULL, course TEXT NOT NULL);
INSERT INTO "plans" VALUES('9bb4b22b7ce2af72','ana','closed',1.79886477527008628845e+09,'it reached its goal','[[["(move entrance room-c)", ["(robot-in room-c)"], ["(robot-in entrance)"], false], ["(collect c room-c)", ["(saved c)"], ["(lies-in c room-c)"], false], ["(move room-c room-d)", ["(robot-in room-d)"], ["(robot-in room-c)"], false], ["(collect d room-d)", ["(saved d)"], ["(lies-in d room-d)"], false], ["(move room-d room-b)", ["(robot-in room-b)"], ["(robot-in room-d)"], false], ["(collect b room-b)", ["(saved b)"], ["(lies-in b room-b)"], false], ["(move room-b room-a)", ["(robot-in room-a)"], ["(robot-in room-b)"], false], ["(collect a room-a)", ["(saved a)"], ["(lies-in a room-a)"], true]], [0, 1798864775269018688, 1798864775269038838, 1798864775269043545, 1798864775269046620, 1798864775269049915, 1798864775269052809, 1798864775269056735, 1798864775269063796]]','["rescue", {"path": "", "problem": "", "goal": "", "add_facts": [], "drop_facts": [], "key": "e3fd4d4103df84723a6537a5f978eadafa7988302e41b32dbb699a901eedba2c"}, ["(lies-in a room-a)", "(lies-in b room-b)", "(lies-in c room-c)", "(lies-in d room-d)", "(robot-in entrance)"], [["(move entrance room-c)", ["(robot-in room-c)"], ["(robot-in entrance)"], false], ["(collect c room-c)", ["(saved c)"], ["(lies-in c room-c)"], false], ["(move room-c room-d)", ["(robot-in room-d)"], ["(robot-in room-c)"], false], ["(collect d room-d)", ["(saved d)"], ["(lies-in d room-d)"], false], ["(move room-d room-b)", ["(robot-in room-b)"], ["(robot-in room-d)"], false], ["(collect b room-b)", ["(saved b)"], ["(lies-in b room-b)"], false], ["(move room-b room-a)", ["(robot-in room-a)"], ["(robot-in room-b)"], false], ["(collect a room-a)", ["(saved a)"], ["(lies-in a room-a)"], true]]]');
CREATE TABLE snapshots (
    person TEXT NOT NULL, domain TEXT NOT NULL, place TEXT NOT NULL, events INTEGER NOT NULL,
    features TEXT NOT NULL, weights BLOB NOT NULL);
INSERT INTO "snapshots" VALUES('ana','rescue','017988647752711872631798864775271173312-5ab16a36',9,'[["avoids_heat", "crosses_short_passages"]]',X'0000000000000000ABF78A04A99FA83F96A8D6D10ED9953F409B28F93CC7ED3F');
CREATE INDEX events_in_order ON events (person, domain, place);
CREATE UNIQUE INDEX events_by_id ON events (person, id, kind = 'watched');
CREATE INDEX feedback_by_step ON events (plan_id, step)
    WHERE kind IN ('expected', 'surprise');
CREATE INDEX snapshots_in_order ON snapshots (person, domain, place);
CREATE INDEX plans_by_age ON plans (phase, touched);
COMMIT;
PRAGMA application_id = 1416777836;
PRAGMA user_version = 1;
