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
INSERT INTO "verifier_environment_states" VALUES('shop','{"counts":{"converged":0,"drift":1,"pending":0,"refused":0,"unknown":0},"coverage":{"expected":1,"observed":1},"desiredDigest":"sha256:8a4822c5d2b819f38b30d0d83f7572c8b57a1eb6001366116ccda0a305bc576e","lastConverged":null,"maxAge":null,"record":1,"seenAt":"2027-01-01T08:02:16Z","target":{"ca":"sha256:2390834afa817aa3530785355eb8df2bfdc75049512d77000701246450732f6d","pinned":"yes","proof":"uid","server":"https://127.0.0.1:38467","uid":"9c3426b2-3470-4ae1-9cf9-3dc7f8bcbb9d","user":"admin"},"timed":true,"verdict":"drift"}');
CREATE TABLE verifier_findings (
	environment TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	state TEXT NOT NULL, 
	resource TEXT NOT NULL, 
	data TEXT NOT NULL, 
	PRIMARY KEY (environment, fingerprint)
);
INSERT INTO "verifier_findings" VALUES('shop','c82df7b06a903862','open','336c6ff2d653aba0','{"asOf":"2027-01-01T08:02:16Z","closed":null,"code":"changed","confirmed":true,"cost":null,"decision":null,"declarationChanged":false,"desired":"old","evidence":[{"file":"old/flags.yaml","line":7,"type":"declaration"},{"resourceVersion":"199","source":"live","target":"9c3426b2-3470-4ae1-9cf9-3dc7f8bcbb9d","time":"2027-01-01T08:02:16Z","type":"observation"},{"name":"kubectl-client-side-apply","operation":"Update","time":"2027-01-01T08:02:16Z","type":"manager"}],"fingerprint":"c82df7b06a903862","firstSeen":"2027-01-01T08:02:16Z","key":"336c6ff2d653aba0","lastSeen":"2027-01-01T08:02:16Z","message":"differs from the declaration","nextStep":"`verifier fix shop --fingerprint c82df7b06a903862 --revert` prints a script that undoes it. To keep it, use --adopt in place of --revert, or an ignore rule.","observed":"edited","path":"$.data.banner","record":1,"recurrences":0,"resource":{"group":"","kind":"ConfigMap","name":"flags","namespace":"default"},"scope":"sha256:963960f021c8fa04670b80d6fffb1d24d898ca73645f2b14431d744fcd229245","state":"open","target":{"uid":"9c3426b2-3470-4ae1-9cf9-3dc7f8bcbb9d"},"timed":true,"verdict":"drift"}');
CREATE TABLE verifier_ledger (
	version INTEGER NOT NULL, 
	seq INTEGER NOT NULL, 
	hash TEXT NOT NULL
);
INSERT INTO "verifier_ledger" VALUES(1,3,'sha256:9a08495c218fb24a27d2b27949f19245460b159076dcb29d79b3e376f366c9ed');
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
INSERT INTO "verifier_records" VALUES(1,'2027-01-01T08:02:16Z','ci','verification','shop','','{"verdict":"drift","standing":"conclusive","plan":null,"counts":{"converged":0,"pending":0,"drift":1,"unknown":0,"refused":0},"coverage":{"expected":1,"observed":1,"orphans":null,"unreadable":[]},"target":{"server":"https://127.0.0.1:38467","ca":"sha256:2390834afa817aa3530785355eb8df2bfdc75049512d77000701246450732f6d","uid":"9c3426b2-3470-4ae1-9cf9-3dc7f8bcbb9d","user":"admin","proof":"uid","pinned":"yes"},"identity":{"uid":"9c3426b2-3470-4ae1-9cf9-3dc7f8bcbb9d"},"domain":"kubernetes","scope":{"namespace":"default"},"times":{"evaluated":"2027-01-01T08:02:16Z","started":"2027-01-01T08:02:16Z","ended":"2027-01-01T08:02:16Z"},"seenAt":"2027-01-01T08:02:16Z","timed":true,"maxAge":null,"digests":{"desired":"sha256:8a4822c5d2b819f38b30d0d83f7572c8b57a1eb6001366116ccda0a305bc576e","observation":"sha256:73dbd7205d6f41fda5cdb6727ce1ebf0a230649e468cb02fd41c10b899fea924","policies":"sha256:79af03ff3c7b87f9dae3129bbbaee44e618ad029be4517dab048f0cd5f751102"},"sources":[{"type":"path","path":"old"}],"scopeDigest":"sha256:963960f021c8fa04670b80d6fffb1d24d898ca73645f2b14431d744fcd229245","inputs":{"desired":{"key":"fd505b9ebd71d38783abd2c81874559e","files":"9ee855ce1779c962a1feb3f040d52578"},"policies":"sha256:8d8fd58340470b0418ed5faac0d8eaf318ff272e3ee3f2529edf3b3524f7c8d8","shipped":"sha256:2e82ffd2bcd97803bae03400370bdf3eb7cf97ba64b2467c94f57f32fc93f631","deviations":"sha256:37517e5f3dc66819f61f5a7bb8ace1921282415f10551d2defa5c3eb0985b570"},"findings":[{"code":"changed","verdict":"drift","path":"$.data.banner","desired":"old","observed":"edited","message":"differs from the declaration","nextStep":"`verifier fix shop --fingerprint c82df7b06a903862 --revert` prints a script that undoes it. To keep it, use --adopt in place of --revert, or an ignore rule.","cost":null,"fingerprint":"c82df7b06a903862","evidence":[{"type":"declaration","file":"old/flags.yaml","line":7},{"type":"observation","source":"live","target":"9c3426b2-3470-4ae1-9cf9-3dc7f8bcbb9d","time":"2027-01-01T08:02:16Z","resourceVersion":"199"},{"type":"manager","name":"kubectl-client-side-apply","operation":"Update","time":"2027-01-01T08:02:16Z"}],"resource":{"group":"","kind":"ConfigMap","namespace":"default","name":"flags"},"key":"336c6ff2d653aba0"}],"deviating":[],"seen":["336c6ff2d653aba0"],"kinds":[["","ConfigMap","default"]],"hidden":[],"unchecked":{}}',NULL,'sha256:0000000000000000000000000000000000000000000000000000000000000000','sha256:51d4d04c61435e22e8e0339ad5d333ffb0e4a35dc00d8912144edeca15c2c65c');
INSERT INTO "verifier_records" VALUES(2,'2027-01-01T08:02:17Z','ci','planned','shop','sample','{"plan":{"format":"verifier.plan/v1","id":"sample","digest":"sha256:c81bbc8d417ad568bb77f2fbd4a5279a8716f9805c6f809c7ad322253b0f6918","createdAt":"2027-01-01T08:02:17Z","intent":"","environment":"shop","tenant":null,"domain":"kubernetes","target":{"server":"https://127.0.0.1:38467","ca":"sha256:2390834afa817aa3530785355eb8df2bfdc75049512d77000701246450732f6d","uid":"9c3426b2-3470-4ae1-9cf9-3dc7f8bcbb9d","user":"admin","proof":"uid","pinned":"yes"},"identity":{"uid":"9c3426b2-3470-4ae1-9cf9-3dc7f8bcbb9d"},"window":null,"executor":null,"renderDigest":"sha256:7ca25310f4f00f50bea7e53fb2082405f701b2b2b517c71555825d6497c63423","secretsBound":false,"revisions":{"before":null,"after":{"plan":null,"renderDigest":"sha256:7ca25310f4f00f50bea7e53fb2082405f701b2b2b517c71555825d6497c63423","sources":[{"type":"path","path":"old"}]}},"verdictBefore":"drift","policiesDigest":"sha256:79af03ff3c7b87f9dae3129bbbaee44e618ad029be4517dab048f0cd5f751102","risk":"low","changes":[{"resource":"ConfigMap/default/flags","action":"update","cost":null,"differences":[{"code":"changed","path":"$.data.banner","before":"edited","after":"old","cost":null,"stays":false,"excusedBy":null,"newlyDeclared":null,"writtenBy":"kubectl-client-side-apply at 2027-01-01T08:02:16Z"}],"dependants":[]}],"prerequisites":[],"rollbackNeeds":{"plan":null,"secrets":[],"obstacles":[]},"rollback":null,"warnings":["secrets are not bound: with no `secretKeyFile`, a secret or masked value may change after the approval"],"version":{"objects":[{"id":["","ConfigMap","default","flags"],"value":{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"flags","namespace":"default"},"data":{"banner":"old"}},"withheld":[],"notes":{}}],"details":{},"binding":null,"documents":[]},"dropped":[],"probes":{},"approvals":null,"planner":null},"digest":"sha256:c81bbc8d417ad568bb77f2fbd4a5279a8716f9805c6f809c7ad322253b0f6918"}',NULL,'sha256:51d4d04c61435e22e8e0339ad5d333ffb0e4a35dc00d8912144edeca15c2c65c','sha256:55ecb915c07b41ba8fd137f4692a5aad28aa0f622e59e8d1625b1c691cd2e12d');
INSERT INTO "verifier_records" VALUES(3,'2027-01-01T08:02:17Z','ci','approved','shop','sample','{"digest":"sha256:c81bbc8d417ad568bb77f2fbd4a5279a8716f9805c6f809c7ad322253b0f6918","identity":"ci","role":"release","expires":"2027-01-01T09:02:17Z","envelope":{"payload":"eyJfdHlwZSI6Imh0dHBzOi8vaW4tdG90by5pby9TdGF0ZW1lbnQvdjEiLCJzdWJqZWN0IjpbeyJuYW1lIjoic2FtcGxlIiwiZGlnZXN0Ijp7InNoYTI1NiI6ImM4MWJiYzhkNDE3YWQ1NjhiYjc3ZjJmYmQ0YTUyNzlhODcxNmY5ODA1YzZmODA5YzdhZDMyMjI1M2IwZjY5MTgifX1dLCJwcmVkaWNhdGVUeXBlIjoidXJuOmRyaWZ0LXZlcmlmaWVyOmFwcHJvdmFsOnYxIiwicHJlZGljYXRlIjp7InJvbGUiOiJyZWxlYXNlIiwic2NvcGUiOnsiZW52aXJvbm1lbnQiOiJzaG9wIiwidGVuYW50IjpudWxsLCJ0YXJnZXQiOnsidWlkIjoiOWMzNDI2YjItMzQ3MC00YWUxLTljZjktM2RjN2Y4YmNiYjlkIn0sImV4ZWN1dG9yIjpudWxsfSwiYXBwcm92ZWRBdCI6IjIwMjctMDEtMDFUMDg6MDI6MTdaIiwiZXhwaXJlcyI6IjIwMjctMDEtMDFUMDk6MDI6MTdaIn19","payloadType":"application/vnd.in-toto+json","signatures":[{"keyid":"819b95abbc79d3919aa77f85665ebfc2c1b5ca7bfb9a6847c8552d5e16056278","sig":"/iEzbfsih8QJ+0m/yQKfDdlG3Sq06aUK/W1sHWfAc2Hy5BShWLadaigijkcPjGB4wn8mwLBep25HuCO6Hvy1Ag=="}]}}',NULL,'sha256:55ecb915c07b41ba8fd137f4692a5aad28aa0f622e59e8d1625b1c691cd2e12d','sha256:9a08495c218fb24a27d2b27949f19245460b159076dcb29d79b3e376f366c9ed');
CREATE INDEX verifier_records_by_environment ON verifier_records (environment, kind, seq);
CREATE INDEX verifier_records_by_kind ON verifier_records (kind, seq);
CREATE INDEX verifier_records_by_subject ON verifier_records (subject, seq);
CREATE INDEX verifier_findings_by_state ON verifier_findings (state, environment);
CREATE INDEX verifier_findings_by_fingerprint ON verifier_findings (fingerprint);
COMMIT;
