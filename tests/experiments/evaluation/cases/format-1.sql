BEGIN TRANSACTION;
CREATE TABLE evaluations (
            id TEXT PRIMARY KEY, owner TEXT NOT NULL, fingerprint TEXT NOT NULL,
            created REAL NOT NULL, finished INTEGER NOT NULL DEFAULT 0, pid INTEGER, born REAL,
            plan TEXT NOT NULL);
INSERT INTO "evaluations" VALUES('0abb02ff19ce','','56e51226aa201991d08bc0c2279941b4507e8382f8e5edf819b69e11e3503e91',1.79888016604932665827e+09,0,NULL,NULL,'{"setup":{"provider":"simulator","model":"deepseek-flash","base_url":"","borrowed":"deepseek","client":"exact","tools":[{"schema":{"type":"function","function":{"name":"get_weather","description":"Get a city''s weather now. 查询城市的当前天气。","parameters":{"properties":{"city":{"description":"City name. 城市名称。","type":"string"}},"required":["city"],"type":"object"}}},"source":"","manual":false}],"tool_choice":"auto","keep_forcing":false,"thinking":true,"effort":"","system":"","stream":true,"extra":{},"max_iterations":10,"tool_timeout":30.0,"errors_to_model":true,"recovery_prompt":false,"provider_retries":4,"tool_retries":0,"faults":[],"remember_ids":false,"pace":0.0},"cases":[{"question":"杭州的天气怎么样？","expected":["get_weather"],"forbidden":[],"arguments":[]},{"question":"hello","expected":[],"forbidden":[],"arguments":[]}],"trials":1,"address":"http://simulator.invalid/v1"}');
CREATE TABLE trials (
            evaluation TEXT NOT NULL REFERENCES evaluations ON DELETE CASCADE,
            question INTEGER NOT NULL, number INTEGER NOT NULL, body TEXT NOT NULL,
            PRIMARY KEY (evaluation, question, number));
INSERT INTO "trials" VALUES('0abb02ff19ce',0,0,'{"slot":[0,0],"calls":[{"id":"call_00_IEQVjpa4B7ZwfQbgiJhIRS6c","name":"get_weather","arguments":"{\"city\":\"杭州\"}"}],"faults":[],"correct":true,"reasoning":"问题中的“天气”与 get_weather 相符。调用参数为 city=\"杭州\"。","content":"","error":null,"usage":{"prompt":80,"completion":30,"cached":0,"reasoning":21}}');
CREATE INDEX evaluations_by_plan ON evaluations (owner, fingerprint);
COMMIT;
PRAGMA user_version = 1;
