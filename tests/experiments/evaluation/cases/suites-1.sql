BEGIN TRANSACTION;
CREATE TABLE suites (
            owner TEXT NOT NULL, name TEXT NOT NULL, body TEXT NOT NULL,
            PRIMARY KEY (owner, name));
INSERT INTO "suites" VALUES('','客服','{"name":"客服","cases":[{"question":"订单 A17 到哪了？","expected":["track"],"forbidden":["refund"],"arguments":[{"order":"A17"}],"alternatives":[],"messages":[]},{"question":"Refund A17 if it is lost.","expected":["refund"],"forbidden":[],"arguments":[],"alternatives":[[]],"messages":[{"role":"user","content":"Refund A17 if it is lost."},{"role":"assistant","tool_calls":[{"id":"c1","type":"function","function":{"name":"track","arguments":"{\"order\":\"A17\"}"}}]},{"role":"tool","tool_call_id":"c1","content":"Lost"}]}],"tools":[{"schema":{"type":"function","function":{"name":"track","description":"Track it."}},"source":"","manual":false,"api":"chat"},{"schema":{"type":"function","function":{"name":"refund","description":""}},"source":"def refund(): ...","manual":false,"api":"chat"}]}');
INSERT INTO "suites" VALUES('visitor','desk','{"name":"desk","cases":[{"question":"rain?","expected":["a"],"forbidden":[],"arguments":[],"alternatives":[],"messages":[]}],"tools":[{"schema":{"type":"function","function":{"name":"a","description":""}},"source":"","manual":false,"api":"chat"}]}');
COMMIT;
PRAGMA user_version = 1;
