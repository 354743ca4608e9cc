BEGIN TRANSACTION;
CREATE TABLE verifier_drift_days (
	environment TEXT NOT NULL, 
	day TEXT NOT NULL, 
	runs BIGINT, 
	data TEXT NOT NULL, 
	PRIMARY KEY (environment, day)
);
INSERT INTO "verifier_drift_days" VALUES('shop','2027-01-01',1,'{"mostDrift":1,"open":1,"verdict":"drift"}');
CREATE TABLE verifier_environment_states (
	environment TEXT NOT NULL, 
	data TEXT NOT NULL, 
	PRIMARY KEY (environment)
);
INSERT INTO "verifier_environment_states" VALUES('shop','{"counts":{"converged":0,"drift":1,"pending":0,"refused":0,"unknown":0},"coverage":{"expected":1,"observed":1},"desiredDigest":"sha256:8a4822c5d2b819f38b30d0d83f7572c8b57a1eb6001366116ccda0a305bc576e","lastConverged":null,"maxAge":null,"record":1,"seenAt":"2027-01-01T08:23:16Z","target":{"ca":"sha256:0a9a7c3a0cdb7982c1ebe3aee39a8947307736fe7c0ed66bbc369e90fe1278ba","pinned":"yes","proof":"uid","server":"https://127.0.0.1:40191","uid":"ad6cc7cb-ca49-4dea-966f-8a57f340e04c","user":"admin"},"timed":true,"verdict":"drift"}');
CREATE TABLE verifier_findings (
	environment TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	state TEXT NOT NULL, 
	resource TEXT NOT NULL, 
	data TEXT NOT NULL, 
	PRIMARY KEY (environment, fingerprint)
);
INSERT INTO "verifier_findings" VALUES('shop','c82df7b06a903862','open','336c6ff2d653aba0','{"asOf":"2027-01-01T08:23:16Z","closed":null,"code":"changed","confirmed":true,"cost":null,"decision":null,"declarationChanged":false,"desired":"old","evidence":[{"file":"old/flags.yaml","line":7,"type":"declaration"},{"resourceVersion":"199","source":"live","target":"ad6cc7cb-ca49-4dea-966f-8a57f340e04c","time":"2027-01-01T08:23:16Z","type":"observation"},{"name":"kubectl-client-side-apply","operation":"Update","time":"2027-01-01T08:23:16Z","type":"manager"}],"fingerprint":"c82df7b06a903862","firstSeen":"2027-01-01T08:23:16Z","key":"336c6ff2d653aba0","lastSeen":"2027-01-01T08:23:16Z","message":"differs from the declaration","nextStep":"`verifier fix shop --fingerprint c82df7b06a903862 --revert` prints a script that undoes it. To keep it, use --adopt in place of --revert, or an ignore rule.","observed":"edited","path":"$.data.banner","record":1,"recurrences":0,"resource":{"group":"","kind":"ConfigMap","name":"flags","namespace":"default"},"scope":"sha256:963960f021c8fa04670b80d6fffb1d24d898ca73645f2b14431d744fcd229245","state":"open","target":{"uid":"ad6cc7cb-ca49-4dea-966f-8a57f340e04c"},"timed":true,"verdict":"drift"}');
CREATE TABLE verifier_ledger (
	version INTEGER NOT NULL, 
	seq INTEGER NOT NULL, 
	hash TEXT NOT NULL
);
INSERT INTO "verifier_ledger" VALUES(1,3,'sha256:aae64b10f58a1c7b776e697b69e9e25035ec4e8dbb856d544daa32a2bdf7f20e');
CREATE TABLE verifier_records (
	seq INTEGER NOT NULL, 
	time TEXT NOT NULL, 
	actor TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	environment TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	body TEXT NOT NULL, 
	supersedes INTEGER, 
	previous TEXT NOT NULL, 
	hash TEXT NOT NULL, 
	PRIMARY KEY (seq)
);
INSERT INTO "verifier_records" VALUES(1,'2027-01-01T08:23:16Z','ci','verification','shop','','{"verdict":"drift","standing":"conclusive","plan":null,"counts":{"converged":0,"pending":0,"drift":1,"unknown":0,"refused":0},"coverage":{"expected":1,"observed":1,"orphans":null,"unreadable":[]},"target":{"server":"https://127.0.0.1:40191","ca":"sha256:0a9a7c3a0cdb7982c1ebe3aee39a8947307736fe7c0ed66bbc369e90fe1278ba","uid":"ad6cc7cb-ca49-4dea-966f-8a57f340e04c","user":"admin","proof":"uid","pinned":"yes"},"identity":{"uid":"ad6cc7cb-ca49-4dea-966f-8a57f340e04c"},"domain":"kubernetes","scope":{"namespace":"default"},"times":{"evaluated":"2027-01-01T08:23:16Z","started":"2027-01-01T08:23:16Z","ended":"2027-01-01T08:23:16Z"},"seenAt":"2027-01-01T08:23:16Z","timed":true,"maxAge":null,"digests":{"desired":"sha256:8a4822c5d2b819f38b30d0d83f7572c8b57a1eb6001366116ccda0a305bc576e","observation":"sha256:080b774b261798b546fe91c5084e1e678d216d2b188b40b293480339649b46d7","policies":"sha256:79af03ff3c7b87f9dae3129bbbaee44e618ad029be4517dab048f0cd5f751102"},"sources":[{"type":"path","path":"old"}],"scopeDigest":"sha256:963960f021c8fa04670b80d6fffb1d24d898ca73645f2b14431d744fcd229245","inputs":{"desired":{"key":"7910bc4a2d7a43f57f5dff55f324115b","files":"1f22830cddb0c67669315b48eb48fd3d"},"policies":"sha256:8d8fd58340470b0418ed5faac0d8eaf318ff272e3ee3f2529edf3b3524f7c8d8","shipped":"sha256:2e82ffd2bcd97803bae03400370bdf3eb7cf97ba64b2467c94f57f32fc93f631","deviations":"sha256:37517e5f3dc66819f61f5a7bb8ace1921282415f10551d2defa5c3eb0985b570"},"findings":[{"code":"changed","verdict":"drift","path":"$.data.banner","desired":"old","observed":"edited","message":"differs from the declaration","nextStep":"`verifier fix shop --fingerprint c82df7b06a903862 --revert` prints a script that undoes it. To keep it, use --adopt in place of --revert, or an ignore rule.","cost":null,"fingerprint":"c82df7b06a903862","evidence":[{"type":"declaration","file":"old/flags.yaml","line":7},{"type":"observation","source":"live","target":"ad6cc7cb-ca49-4dea-966f-8a57f340e04c","time":"2027-01-01T08:23:16Z","resourceVersion":"199"},{"type":"manager","name":"kubectl-client-side-apply","operation":"Update","time":"2027-01-01T08:23:16Z"}],"resource":{"group":"","kind":"ConfigMap","namespace":"default","name":"flags"},"key":"336c6ff2d653aba0"}],"deviating":[],"seen":["336c6ff2d653aba0"],"kinds":[["","ConfigMap","default"]],"hidden":[],"unchecked":{}}',NULL,'sha256:0000000000000000000000000000000000000000000000000000000000000000','sha256:9ccd3ab5436d674f8eb3468e391ec48520374950aeb759368517fc945cdddfbc');
INSERT INTO "verifier_records" VALUES(2,'2027-01-01T08:23:17Z','ci','planned','shop','sample','{"plan":{"format":"verifier.plan/v1","id":"sample","digest":"sha256:580f701fe69fb8853eb63e1df349e2e581c0d908e4659c32c17d638e9df0b717","createdAt":"2027-01-01T08:23:17Z","intent":"","environment":"shop","tenant":null,"domain":"kubernetes","target":{"server":"https://127.0.0.1:40191","ca":"sha256:0a9a7c3a0cdb7982c1ebe3aee39a8947307736fe7c0ed66bbc369e90fe1278ba","uid":"ad6cc7cb-ca49-4dea-966f-8a57f340e04c","user":"admin","proof":"uid","pinned":"yes"},"identity":{"uid":"ad6cc7cb-ca49-4dea-966f-8a57f340e04c"},"window":null,"executor":null,"renderDigest":"sha256:7ca25310f4f00f50bea7e53fb2082405f701b2b2b517c71555825d6497c63423","secretsBound":false,"revisions":{"before":null,"after":{"plan":null,"renderDigest":"sha256:7ca25310f4f00f50bea7e53fb2082405f701b2b2b517c71555825d6497c63423","sources":[{"type":"path","path":"old"}]}},"verdictBefore":"drift","policiesDigest":"sha256:79af03ff3c7b87f9dae3129bbbaee44e618ad029be4517dab048f0cd5f751102","risk":"low","changes":[{"resource":"ConfigMap/default/flags","action":"update","cost":null,"differences":[{"code":"changed","path":"$.data.banner","before":"edited","after":"old","cost":null,"stays":false,"excusedBy":null,"newlyDeclared":null,"writtenBy":"kubectl-client-side-apply at 2027-01-01T08:23:16Z"}],"dependants":[]}],"prerequisites":[],"rollbackNeeds":{"plan":null,"secrets":[],"obstacles":[]},"rollback":null,"warnings":["secrets are not bound: with no `secretKeyFile`, a secret or masked value may change after the approval"],"version":{"objects":[{"id":["","ConfigMap","default","flags"],"value":{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"flags","namespace":"default"},"data":{"banner":"old"}},"withheld":[],"notes":{}}],"details":{},"binding":null,"documents":[]},"dropped":[],"probes":{},"approvals":null,"planner":null},"digest":"sha256:580f701fe69fb8853eb63e1df349e2e581c0d908e4659c32c17d638e9df0b717"}',NULL,'sha256:9ccd3ab5436d674f8eb3468e391ec48520374950aeb759368517fc945cdddfbc','sha256:07a92d22e6b610ffe01893f22d5fc58a461a432b7ee216fbf2363cbe433ed191');
INSERT INTO "verifier_records" VALUES(3,'2027-01-01T08:23:17Z','ci','approved','shop','sample','{"digest":"sha256:580f701fe69fb8853eb63e1df349e2e581c0d908e4659c32c17d638e9df0b717","identity":"ci","role":"release","expires":"2027-01-01T09:23:17Z","envelope":{"payload":"eyJfdHlwZSI6Imh0dHBzOi8vaW4tdG90by5pby9TdGF0ZW1lbnQvdjEiLCJzdWJqZWN0IjpbeyJuYW1lIjoic2FtcGxlIiwiZGlnZXN0Ijp7InNoYTI1NiI6IjU4MGY3MDFmZTY5ZmI4ODUzZWI2M2UxZGYzNDllMmU1ODFjMGQ5MDhlNDY1OWMzMmMxN2Q2MzhlOWRmMGI3MTcifX1dLCJwcmVkaWNhdGVUeXBlIjoidXJuOmRyaWZ0LXZlcmlmaWVyOmFwcHJvdmFsOnYxIiwicHJlZGljYXRlIjp7InJvbGUiOiJyZWxlYXNlIiwic2NvcGUiOnsiZW52aXJvbm1lbnQiOiJzaG9wIiwidGVuYW50IjpudWxsLCJ0YXJnZXQiOnsidWlkIjoiYWQ2Y2M3Y2ItY2E0OS00ZGVhLTk2NmYtOGE1N2YzNDBlMDRjIn0sImV4ZWN1dG9yIjpudWxsfSwiYXBwcm92ZWRBdCI6IjIwMjctMDEtMDFUMDg6MjM6MTdaIiwiZXhwaXJlcyI6IjIwMjctMDEtMDFUMDk6MjM6MTdaIn19","payloadType":"application/vnd.in-toto+json","signatures":[{"keyid":"76e7eafc35a464d1b5140281ef37be8a4eeab1e37db71d38a7ec4cf51bbebab3","sig":"AYw6qcPzX5Ah6yHykiSxuHYQ3aIsmuEAhQc71yNmnU5/XA+yi61yaPZMjHaHLhKHRbLwJvtewcAwOVosU4k6Ag=="}]}}',NULL,'sha256:07a92d22e6b610ffe01893f22d5fc58a461a432b7ee216fbf2363cbe433ed191','sha256:aae64b10f58a1c7b776e697b69e9e25035ec4e8dbb856d544daa32a2bdf7f20e');
CREATE INDEX verifier_records_by_environment ON verifier_records (environment, kind, seq);
CREATE INDEX verifier_records_by_kind ON verifier_records (kind, seq);
CREATE INDEX verifier_records_by_subject ON verifier_records (subject, seq);
CREATE INDEX verifier_findings_by_state ON verifier_findings (state, environment);
CREATE INDEX verifier_findings_by_fingerprint ON verifier_findings (fingerprint);
COMMIT;
