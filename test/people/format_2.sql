BEGIN TRANSACTION;
CREATE TABLE answers (
    person TEXT NOT NULL, study TEXT NOT NULL, design TEXT, condition TEXT, page INTEGER,
    part TEXT, shown TEXT, question TEXT, answer TEXT, score REAL, stamp INTEGER, checksum INTEGER);
CREATE TABLE clock (
    latest INTEGER, shift INTEGER, shifted_since INTEGER, last_uptime REAL, uptime_at_boot REAL,
    checksum INTEGER);
INSERT INTO "clock" VALUES(1798912223300127129,0,0,1.13153620004595723003e-02,-9495.123723132,848183418);
CREATE TABLE contexts (number INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE, checksum INTEGER);
INSERT INTO "contexts" VALUES(1,'{"domain": "rescue", "adoption": 0.8, "openness": 0.0, "noise": 0.0, "slip": 0.05, "half_life": null, "proof": 0.0, "features": ["avoids_heat", "crosses_short_passages"], "parts": [[["avoids_heat", "crosses_short_passages"], [0.0, 0.17, 0.8, 0.03]]]}',2002963436);
CREATE TABLE events (
    person TEXT NOT NULL, domain TEXT NOT NULL, place TEXT NOT NULL, id TEXT NOT NULL,
    kind TEXT NOT NULL, stamp INTEGER NOT NULL, context INTEGER NOT NULL,
    plan_id TEXT, step INTEGER, action TEXT, feature TEXT, answer INTEGER, surprise REAL,
    choices INTEGER, likelihood BLOB, reluctance BLOB, checksum INTEGER);
INSERT INTO "events" VALUES('ana','rescue','01798912223296130323c50971ff569a0bc0	0000000001~','c50971ff569a0bc0/1','watched',1798912223296130323,1,'c50971ff569a0bc0',1,'(move entrance room-c)','',NULL,NULL,2,X'5B2261766F6964735F68656174222C202263726F737365735F73686F72745F7061737361676573225D0A78015B77387C6D4FFE237B0630F800A5213C06860FF6009A9606F0',NULL,83495471);
INSERT INTO "events" VALUES('ben','rescue','01798912223296130323c50971ff569a0bc0	0000000001~','c50971ff569a0bc0/1','watched',1798912223296130323,1,'c50971ff569a0bc0',1,'(move entrance room-c)','',NULL,NULL,2,X'5B2261766F6964735F68656174222C202263726F737365735F73686F72745F7061737361676573225D0A78015B77387C6D4FFE237B0630F800A5213C06860FF6009A9606F0',NULL,1220494923);
INSERT INTO "events" VALUES('ana','rescue','01798912223298498996c50971ff569a0bc0	0000000002~','c50971ff569a0bc0/2','watched',1798912223298498996,1,'c50971ff569a0bc0',2,'(collect c room-c)','',NULL,NULL,4,X'5B2263726F737365735F73686F72745F7061737361676573225D0A7801636000810FF6608AE1813D000DA6024F',NULL,2474857608);
INSERT INTO "events" VALUES('ben','rescue','01798912223298498996c50971ff569a0bc0	0000000002~','c50971ff569a0bc0/2','watched',1798912223298498996,1,'c50971ff569a0bc0',2,'(collect c room-c)','',NULL,NULL,4,X'5B2263726F737365735F73686F72745F7061737361676573225D0A7801636000810FF6608AE1813D000DA6024F',NULL,3559577551);
INSERT INTO "events" VALUES('ana','rescue','017989122233001271291798912223300135164-0325f5b5','1798912223300135164-0325f5b5','knows',1798912223300127129,1,'',0,'','avoids_heat',1,NULL,0,NULL,NULL,288829802);
CREATE TABLE forgotten (mark BLOB PRIMARY KEY, time INTEGER, uptime REAL, checksum INTEGER);
CREATE TABLE notices (person TEXT NOT NULL, context INTEGER, event_id TEXT, checksum INTEGER);
CREATE TABLE people (person TEXT PRIMARY KEY, checksum INTEGER) WITHOUT ROWID;
INSERT INTO "people" VALUES('ana',1696237450);
INSERT INTO "people" VALUES('ben',3426604131);
CREATE TABLE plans (
    id TEXT PRIMARY KEY, person TEXT NOT NULL, phase TEXT NOT NULL, touched REAL NOT NULL,
    closed TEXT NOT NULL, progress TEXT NOT NULL, course TEXT NOT NULL, checksum INTEGER);
INSERT INTO "plans" VALUES('c50971ff569a0bc0','ana','started',9.96331600072153378278e-03,'','[[["(move entrance room-c)", ["(robot-in room-c)"], ["(robot-in entrance)"], false], ["(collect c room-c)", ["(saved c)"], ["(lies-in c room-c)"], false]], [0, 1798912223296130323, 1798912223298498996]]','["rescue", {"path": "", "problem": "", "goal": "", "add_facts": [], "drop_facts": [], "key": "4a4efe42fb9e5b57b0e0396f3c9565b9", "news": []}, ["(lies-in a room-a)", "(lies-in b room-b)", "(lies-in c room-c)", "(lies-in d room-d)", "(robot-in entrance)"], [["(move entrance room-c)", ["(robot-in room-c)"], ["(robot-in entrance)"], false], ["(collect c room-c)", ["(saved c)"], ["(lies-in c room-c)"], false], ["(move room-c room-d)", ["(robot-in room-d)"], ["(robot-in room-c)"], false], ["(collect d room-d)", ["(saved d)"], ["(lies-in d room-d)"], false], ["(move room-d room-b)", ["(robot-in room-b)"], ["(robot-in room-d)"], false], ["(collect b room-b)", ["(saved b)"], ["(lies-in b room-b)"], false], ["(move room-b room-a)", ["(robot-in room-a)"], ["(robot-in room-b)"], false], ["(collect a room-a)", ["(saved a)"], ["(lies-in a room-a)"], true]], ["ana", "ben"], "given", null]',2039236870);
CREATE TABLE settings (salt BLOB, plan_idle_time REAL, checksum INTEGER);
INSERT INTO "settings" VALUES(X'15FD7B27D01A4CBADD80C781DCF55C43',3600.0,3130851352);
CREATE TABLE snapshots (
    person TEXT NOT NULL, domain TEXT NOT NULL, place TEXT NOT NULL, events INTEGER NOT NULL,
    features TEXT NOT NULL, weights BLOB NOT NULL, checksum INTEGER);
INSERT INTO "snapshots" VALUES('ben','rescue','01798912223298498996c50971ff569a0bc0	0000000002~',2,'[["crosses_short_passages", "avoids_heat"]]',X'0000000000000000BF524C86524FBB3FEA8B645CE0E5E93FF84D8F96AA81B53F',3458164601);
INSERT INTO "snapshots" VALUES('ana','rescue','017989122233001271291798912223300135164-0325f5b5',3,'[["crosses_short_passages", "avoids_heat"]]',X'000000000000000099A8D6D10ED9753FEA8B645CE0E5E93F161BDF17B6B9C73F',4020985424);
CREATE UNIQUE INDEX events_by_id ON events (person, id, kind = 'watched');
CREATE INDEX snapshots_in_order ON snapshots (person, domain, place);
CREATE INDEX plans_by_age ON plans (phase, touched);
CREATE INDEX events_by_step ON events (plan_id, step) WHERE step > 0;
CREATE INDEX events_in_order ON events (person, place, domain);
CREATE UNIQUE INDEX answers_by_person ON answers (person, page, question);
CREATE INDEX answers_by_study ON answers (study, page);
COMMIT;
PRAGMA application_id = 1416777836;
PRAGMA user_version = 2;
