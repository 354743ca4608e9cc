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
INSERT INTO "verifier_environment_states" VALUES('shop','{"counts":{"converged":0,"drift":1,"pending":0,"refused":0,"unknown":0},"coverage":{"expected":1,"observed":1},"desiredDigest":"sha256:8a4822c5d2b819f38b30d0d83f7572c8b57a1eb6001366116ccda0a305bc576e","lastConverged":null,"maxAge":null,"record":1,"seenAt":"2027-01-01T07:45:18Z","target":{"ca":"sha256:83637d003385fd08275501a737f843e032ae6327bc23525a1094ead852719016","pinned":"yes","proof":"uid","server":"https://127.0.0.1:43317","uid":"5e58f87a-8837-4306-8f95-e6740aa35559","user":"admin"},"timed":true,"verdict":"drift"}');
CREATE TABLE verifier_findings (
	environment TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	state TEXT NOT NULL, 
	resource TEXT NOT NULL, 
	data TEXT NOT NULL, 
	PRIMARY KEY (environment, fingerprint)
);
INSERT INTO "verifier_findings" VALUES('shop','c82df7b06a903862','open','336c6ff2d653aba0','{"asOf":"2027-01-01T07:45:18Z","closed":null,"code":"changed","confirmed":true,"cost":null,"decision":null,"declarationChanged":false,"desired":"old","evidence":[{"file":"old/flags.yaml","line":7,"type":"declaration"},{"resourceVersion":"199","source":"live","target":"5e58f87a-8837-4306-8f95-e6740aa35559","time":"2027-01-01T07:45:18Z","type":"observation"},{"name":"kubectl-client-side-apply","operation":"Update","time":"2027-01-01T07:45:17Z","type":"manager"}],"fingerprint":"c82df7b06a903862","firstSeen":"2027-01-01T07:45:18Z","key":"336c6ff2d653aba0","lastSeen":"2027-01-01T07:45:18Z","message":"differs from the declaration","nextStep":"`verifier fix shop --fingerprint c82df7b06a903862 --revert` prints a script that undoes it. To keep it, use --adopt in place of --revert, or an ignore rule.","observed":"edited","path":"$.data.banner","record":1,"recurrences":0,"resource":{"group":"","kind":"ConfigMap","name":"flags","namespace":"default"},"scope":"sha256:963960f021c8fa04670b80d6fffb1d24d898ca73645f2b14431d744fcd229245","state":"open","target":{"uid":"5e58f87a-8837-4306-8f95-e6740aa35559"},"timed":true,"verdict":"drift"}');
CREATE TABLE verifier_ledger (
	version INTEGER NOT NULL, 
	seq INTEGER NOT NULL, 
	hash TEXT NOT NULL
);
INSERT INTO "verifier_ledger" VALUES(1,3,'sha256:98d80ee33659eb662ca1b3d4e0029d2825df410c014a8964cf96b010ce4f7f69');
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
INSERT INTO "verifier_records" VALUES(1,'2027-01-01T07:45:18Z','ci','verification','shop','','{"verdict":"drift","standing":"conclusive","plan":null,"counts":{"converged":0,"pending":0,"drift":1,"unknown":0,"refused":0},"coverage":{"expected":1,"observed":1,"orphans":null,"unreadable":[]},"target":{"server":"https://127.0.0.1:43317","ca":"sha256:83637d003385fd08275501a737f843e032ae6327bc23525a1094ead852719016","uid":"5e58f87a-8837-4306-8f95-e6740aa35559","user":"admin","proof":"uid","pinned":"yes"},"identity":{"uid":"5e58f87a-8837-4306-8f95-e6740aa35559"},"domain":"kubernetes","scope":{"namespace":"default"},"times":{"evaluated":"2027-01-01T07:45:18Z","started":"2027-01-01T07:45:18Z","ended":"2027-01-01T07:45:18Z"},"seenAt":"2027-01-01T07:45:18Z","timed":true,"maxAge":null,"digests":{"desired":"sha256:8a4822c5d2b819f38b30d0d83f7572c8b57a1eb6001366116ccda0a305bc576e","observation":"sha256:6e30a2083af7d00f8011e62c16c7aa5b463a61e87d33deb3d807ffdfac0b970e","policies":"sha256:79af03ff3c7b87f9dae3129bbbaee44e618ad029be4517dab048f0cd5f751102"},"sources":[{"type":"path","path":"old"}],"scopeDigest":"sha256:963960f021c8fa04670b80d6fffb1d24d898ca73645f2b14431d744fcd229245","inputs":{"desired":{"key":"eb597b6d8f10b169b3d389782a86d870","files":"4a01019ef9333e030148aee5b0560883"},"policies":"sha256:8d8fd58340470b0418ed5faac0d8eaf318ff272e3ee3f2529edf3b3524f7c8d8","shipped":"sha256:2e82ffd2bcd97803bae03400370bdf3eb7cf97ba64b2467c94f57f32fc93f631","deviations":"sha256:37517e5f3dc66819f61f5a7bb8ace1921282415f10551d2defa5c3eb0985b570"},"findings":[{"code":"changed","verdict":"drift","path":"$.data.banner","desired":"old","observed":"edited","message":"differs from the declaration","nextStep":"`verifier fix shop --fingerprint c82df7b06a903862 --revert` prints a script that undoes it. To keep it, use --adopt in place of --revert, or an ignore rule.","cost":null,"fingerprint":"c82df7b06a903862","evidence":[{"type":"declaration","file":"old/flags.yaml","line":7},{"type":"observation","source":"live","target":"5e58f87a-8837-4306-8f95-e6740aa35559","time":"2027-01-01T07:45:18Z","resourceVersion":"199"},{"type":"manager","name":"kubectl-client-side-apply","operation":"Update","time":"2027-01-01T07:45:17Z"}],"resource":{"group":"","kind":"ConfigMap","namespace":"default","name":"flags"},"key":"336c6ff2d653aba0"}],"deviating":[],"seen":["336c6ff2d653aba0"],"kinds":[["","ConfigMap","default"]],"hidden":[],"unchecked":{}}',NULL,'sha256:0000000000000000000000000000000000000000000000000000000000000000','sha256:3212e8c340c414e16d3f032404599f892ef59841a54e0ce1c8f8c66e49bd31eb');
INSERT INTO "verifier_records" VALUES(2,'2027-01-01T07:45:19Z','ci','planned','shop','sample','{"plan":{"format":"verifier.plan/v1","id":"sample","digest":"sha256:719c7264453719aba01f83987cb60e15c17d28179c0edb23acfd00b428454fe7","createdAt":"2027-01-01T07:45:19Z","intent":"","environment":"shop","tenant":null,"domain":"kubernetes","target":{"server":"https://127.0.0.1:43317","ca":"sha256:83637d003385fd08275501a737f843e032ae6327bc23525a1094ead852719016","uid":"5e58f87a-8837-4306-8f95-e6740aa35559","user":"admin","proof":"uid","pinned":"yes"},"identity":{"uid":"5e58f87a-8837-4306-8f95-e6740aa35559"},"window":null,"executor":null,"renderDigest":"sha256:7ca25310f4f00f50bea7e53fb2082405f701b2b2b517c71555825d6497c63423","secretsBound":false,"revisions":{"before":null,"after":{"plan":null,"renderDigest":"sha256:7ca25310f4f00f50bea7e53fb2082405f701b2b2b517c71555825d6497c63423","sources":[{"type":"path","path":"old"}]}},"verdictBefore":"drift","policiesDigest":"sha256:79af03ff3c7b87f9dae3129bbbaee44e618ad029be4517dab048f0cd5f751102","risk":"low","changes":[{"resource":"ConfigMap/default/flags","action":"update","cost":null,"differences":[{"code":"changed","path":"$.data.banner","before":"edited","after":"old","cost":null,"stays":false,"excusedBy":null,"newlyDeclared":null,"writtenBy":"kubectl-client-side-apply at 2027-01-01T07:45:17Z"}],"dependants":[]}],"prerequisites":[],"rollbackNeeds":{"plan":null,"secrets":[],"obstacles":[]},"rollback":null,"warnings":["secrets are not bound: with no `secretKeyFile`, a secret or masked value may change after the approval"],"version":{"objects":[{"id":["","ConfigMap","default","flags"],"value":{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"flags","namespace":"default"},"data":{"banner":"old"}},"withheld":[],"notes":{}}],"details":{},"binding":null,"documents":[]},"dropped":[],"probes":{},"approvals":null,"planner":null},"digest":"sha256:719c7264453719aba01f83987cb60e15c17d28179c0edb23acfd00b428454fe7"}',NULL,'sha256:3212e8c340c414e16d3f032404599f892ef59841a54e0ce1c8f8c66e49bd31eb','sha256:54ed36757dd4c00d772f54d6617e202293b957e85a0b7d54a1220421126fc068');
INSERT INTO "verifier_records" VALUES(3,'2027-01-01T07:45:19Z','ci','approved','shop','sample','{"digest":"sha256:719c7264453719aba01f83987cb60e15c17d28179c0edb23acfd00b428454fe7","identity":"ci","role":"release","expires":"2027-01-01T08:45:19Z","envelope":{"payload":"eyJfdHlwZSI6Imh0dHBzOi8vaW4tdG90by5pby9TdGF0ZW1lbnQvdjEiLCJzdWJqZWN0IjpbeyJuYW1lIjoic2FtcGxlIiwiZGlnZXN0Ijp7InNoYTI1NiI6IjcxOWM3MjY0NDUzNzE5YWJhMDFmODM5ODdjYjYwZTE1YzE3ZDI4MTc5YzBlZGIyM2FjZmQwMGI0Mjg0NTRmZTcifX1dLCJwcmVkaWNhdGVUeXBlIjoidXJuOmRyaWZ0LXZlcmlmaWVyOmFwcHJvdmFsOnYxIiwicHJlZGljYXRlIjp7InJvbGUiOiJyZWxlYXNlIiwic2NvcGUiOnsiZW52aXJvbm1lbnQiOiJzaG9wIiwidGVuYW50IjpudWxsLCJ0YXJnZXQiOnsidWlkIjoiNWU1OGY4N2EtODgzNy00MzA2LThmOTUtZTY3NDBhYTM1NTU5In0sImV4ZWN1dG9yIjpudWxsfSwiYXBwcm92ZWRBdCI6IjIwMjctMDEtMDFUMDc6NDU6MTlaIiwiZXhwaXJlcyI6IjIwMjctMDEtMDFUMDg6NDU6MTlaIn19","payloadType":"application/vnd.in-toto+json","signatures":[{"keyid":"cf19e35ef1c1939c200f5718466331d66025ebb5daa6ef7bf5dc2d23421ba2c0","sig":"14T4Lb61tDr8dM5BJxT7J6MRewHBFKAXwqrAh3KRJzDZMILdy0FpsfBcU+WkLWnd+C4rcBfFROybvpGTE0hgBw=="}]}}',NULL,'sha256:54ed36757dd4c00d772f54d6617e202293b957e85a0b7d54a1220421126fc068','sha256:98d80ee33659eb662ca1b3d4e0029d2825df410c014a8964cf96b010ce4f7f69');
CREATE INDEX verifier_records_by_kind ON verifier_records (kind, seq);
CREATE INDEX verifier_records_by_subject ON verifier_records (subject, seq);
CREATE INDEX verifier_records_by_environment ON verifier_records (environment, kind, seq);
CREATE INDEX verifier_findings_by_state ON verifier_findings (state, environment);
CREATE INDEX verifier_findings_by_fingerprint ON verifier_findings (fingerprint);
COMMIT;
