BEGIN TRANSACTION;
CREATE TABLE crawl_task_outbox (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	crawl_task_outbox_id VARCHAR(36) NOT NULL, 
	crawl_task_id BIGINT NOT NULL, 
	idempotency_key VARCHAR(100) NOT NULL, 
	message_payload JSON NOT NULL, 
	status VARCHAR(16) NOT NULL, 
	retry_count INTEGER DEFAULT '0' NOT NULL, 
	created_at DATETIME NOT NULL, 
	processed_at DATETIME, 
	run_id BIGINT, 
	lane VARCHAR(300), 
	turn BIGINT NOT NULL, 
	available_at DATETIME, 
	error TEXT, 
	CONSTRAINT uq_crawl_task_outbox_crawl_task_id UNIQUE (crawl_task_id), 
	CONSTRAINT uq_crawl_task_outbox_crawl_task_outbox_id UNIQUE (crawl_task_outbox_id), 
	CONSTRAINT uq_crawl_task_outbox_idempotency_key UNIQUE (idempotency_key)
);
CREATE TABLE crawl_tasks (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	crawl_task_id VARCHAR(36) NOT NULL, 
	crawl_scheduler_id BIGINT, 
	seller_id BIGINT, 
	request_url TEXT NOT NULL, 
	status VARCHAR(16) NOT NULL, 
	retry_count INTEGER DEFAULT '0' NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	run_id BIGINT, 
	user_id BIGINT NOT NULL, 
	step VARCHAR(64) NOT NULL, 
	kind VARCHAR(16) NOT NULL, 
	lane VARCHAR(300) NOT NULL, 
	turn BIGINT NOT NULL, 
	dedupe_key BIGINT, 
	payload TEXT NOT NULL, 
	max_retries INTEGER NOT NULL, 
	lost_leases INTEGER DEFAULT '0' NOT NULL, 
	lease_token VARCHAR(36), 
	lease_expires_at DATETIME, 
	error_class VARCHAR(16), 
	error TEXT, 
	result TEXT, 
	CONSTRAINT uq_crawl_tasks_crawl_task_id UNIQUE (crawl_task_id)
);
INSERT INTO "crawl_tasks" VALUES(1,'01a2e9cf-dc07-715e-954a-19211d5cf495',NULL,1,'https://shop.example/','SUCCESS',0,'2027-01-06 07:04:03.192066','2027-01-06 07:04:06.986213',1,1,'products','open','open',1799219043,NULL,'{}',3,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "crawl_tasks" VALUES(2,'01a2e9cf-ea0d-72c7-afee-70ea1308b64d',NULL,1,'https://shop.example/','SUCCESS',0,'2027-01-06 07:04:06.986213','2027-01-06 07:04:07.190401',1,1,'products','page','host:shop.example',1799219053,-8704134921885757436,'{"page":"root","depth":0,"is_start":true}',3,0,NULL,NULL,NULL,NULL,'{"outcome":"read","at":1799219047.1218898,"url":null,"products":[],"listing":null,"needs_browser":false,"is_blank":false}');
INSERT INTO "crawl_tasks" VALUES(3,'01a2e9cf-eb12-7500-b71b-056b26775664',NULL,1,'https://shop.example/robots.txt','SUCCESS',0,'2027-01-06 07:04:07.190401','2027-01-06 07:04:07.320953',1,1,'products','page','host:shop.example',1799219043,-938230253894574329,'{"page":"robots","depth":0}',3,0,NULL,NULL,NULL,NULL,'{"outcome":"read","at":1799219047.233418,"url":null,"products":[],"listing":null,"needs_browser":false,"is_blank":false}');
INSERT INTO "crawl_tasks" VALUES(4,'01a2e9cf-eb12-7500-b71b-056c7c1836de',NULL,1,'https://shop.example/de/','SUCCESS',0,'2027-01-06 07:04:07.190401','2027-01-06 07:04:07.320953',1,1,'products','page','host:shop.example',1799219073,-5930666241795089993,'{"page":"page","depth":1}',3,0,NULL,NULL,NULL,NULL,'{"outcome":"read","at":1799219047.268646,"url":null,"products":[],"listing":null,"needs_browser":false,"is_blank":false}');
INSERT INTO "crawl_tasks" VALUES(5,'01a2e9cf-eb12-7500-b71b-056dfc897842',NULL,1,'https://shop.example/products/kettle','SUCCESS',0,'2027-01-06 07:04:07.190401','2027-01-06 07:04:07.320953',1,1,'products','page','host:shop.example',1799219083,7155769263767630031,'{"page":"page","depth":1}',3,0,NULL,NULL,NULL,NULL,'{"outcome":"read","at":1799219047.2897866,"url":null,"products":[{"fields":{"sku":"K-1","name":"Kettle","price":"30.00","currency":"EUR","availability":"in_stock","url":"https://shop.example/products/kettle"},"sources":{"sku":"json-ld","name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"},"listed":false,"home_url":null,"home_page":null}],"listing":null,"needs_browser":false,"is_blank":false}');
INSERT INTO "crawl_tasks" VALUES(6,'01a2e9cf-eb12-7500-b71b-056e02bd85dc',NULL,1,'https://shop.example/products/cap','SUCCESS',0,'2027-01-06 07:04:07.190401','2027-01-06 07:04:07.320953',1,1,'products','page','host:shop.example',1799219093,-2571069739004724227,'{"page":"page","depth":1}',3,0,NULL,NULL,NULL,NULL,'{"outcome":"read","at":1799219047.2898815,"url":null,"products":[{"fields":{"sku":"SHARED","name":"Cap","price":"25.00","currency":"EUR","availability":"in_stock","url":"https://shop.example/products/cap"},"sources":{"sku":"json-ld","name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"},"listed":false,"home_url":null,"home_page":null}],"listing":null,"needs_browser":false,"is_blank":false}');
INSERT INTO "crawl_tasks" VALUES(7,'01a2e9cf-eb12-7500-b71b-056f9fa1c9d4',NULL,1,'https://shop.example/products/mug','SUCCESS',0,'2027-01-06 07:04:07.190401','2027-01-06 07:04:07.463990',1,1,'products','page','host:shop.example',1799219103,-1522244901851075712,'{"page":"page","depth":1}',3,0,NULL,NULL,NULL,NULL,'{"outcome":"read","at":1799219047.2965794,"url":null,"products":[{"fields":{"sku":"SHARED","name":"Mug","price":"10.00","currency":"EUR","availability":"in_stock","url":"https://shop.example/products/mug"},"sources":{"sku":"json-ld","name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"},"listed":false,"home_url":null,"home_page":null}],"listing":null,"needs_browser":false,"is_blank":false}');
INSERT INTO "crawl_tasks" VALUES(8,'01a2e9cf-eb12-7500-b71b-057046e9c5b1',NULL,1,'https://shop.example/products/lamp','SUCCESS',0,'2027-01-06 07:04:07.190401','2027-01-06 07:04:07.463990',1,1,'products','page','host:shop.example',1799219113,-2384274521833057725,'{"page":"page","depth":1}',3,0,NULL,NULL,NULL,NULL,'{"outcome":"read","at":1799219047.2966776,"url":null,"products":[{"fields":{"sku":"L-1","name":"Lamp","price":"100.00","currency":"EUR","availability":"in_stock","url":"https://shop.example/products/lamp"},"sources":{"sku":"json-ld","name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"},"listed":false,"home_url":null,"home_page":null}],"listing":null,"needs_browser":false,"is_blank":false}');
INSERT INTO "crawl_tasks" VALUES(9,'01a2e9cf-eb12-7500-b71b-057114b856e4',NULL,1,'https://shop.example/products/pen','SUCCESS',0,'2027-01-06 07:04:07.190401','2027-01-06 07:04:07.463990',1,1,'products','page','host:shop.example',1799219123,-3711104894009920416,'{"page":"page","depth":1}',3,0,NULL,NULL,NULL,NULL,'{"outcome":"read","at":1799219047.3131897,"url":null,"products":[{"fields":{"name":"Pen","price":"2.00","currency":"EUR","availability":"in_stock","url":"https://shop.example/products/pen"},"sources":{"name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"},"listed":false,"home_url":null,"home_page":null}],"listing":null,"needs_browser":false,"is_blank":false}');
INSERT INTO "crawl_tasks" VALUES(10,'01a2e9cf-eb12-7500-b71b-0572a8cf89bc',NULL,1,'https://shop.example/products/bag','SUCCESS',0,'2027-01-06 07:04:07.190401','2027-01-06 07:04:07.483711',1,1,'products','page','host:shop.example',1799219133,1339578642412352312,'{"page":"page","depth":1}',3,0,NULL,NULL,NULL,NULL,'{"outcome":"read","at":1799219047.3649583,"url":null,"products":[{"fields":{"name":"Bag","price":"45.00","currency":"EUR","availability":"in_stock","url":"https://shop.example/products/bag"},"sources":{"name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"},"listed":false,"home_url":null,"home_page":null}],"listing":null,"needs_browser":false,"is_blank":false}');
INSERT INTO "crawl_tasks" VALUES(11,'01a2e9cf-eb12-7500-b71b-0573781d177e',NULL,1,'https://shop.example/products/clock','SUCCESS',0,'2027-01-06 07:04:07.190401','2027-01-06 07:04:07.483711',1,1,'products','page','host:shop.example',1799219143,-1488289812790191168,'{"page":"page","depth":1}',3,0,NULL,NULL,NULL,NULL,'{"outcome":"read","at":1799219047.365057,"url":null,"products":[],"listing":null,"needs_browser":false,"is_blank":false}');
INSERT INTO "crawl_tasks" VALUES(12,'01a2e9cf-eb7b-72ab-ab08-c093d3385809',NULL,1,'https://shop.example/sitemap.xml','SUCCESS',0,'2027-01-06 07:04:07.320953','2027-01-06 07:04:07.483711',1,1,'products','page','host:shop.example',1799219043,-2664417165376068492,'{"page":"guessed-sitemap","depth":0}',3,0,NULL,NULL,NULL,NULL,'{"outcome":"gone","at":1799219047.4694717,"url":null,"products":[],"listing":null,"needs_browser":false,"is_blank":true}');
INSERT INTO "crawl_tasks" VALUES(13,'01a2e9cf-eb93-74b7-a689-2a0486a78021',NULL,1,'https://shop.example/de/products/kettle','SUCCESS',0,'2027-01-06 07:04:07.320953','2027-01-06 07:04:07.538724',1,1,'products','page','host:shop.example',1799219163,-31051550778645446,'{"page":"page","depth":2}',3,0,NULL,NULL,NULL,NULL,'{"outcome":"read","at":1799219047.4695604,"url":null,"products":[{"fields":{"sku":"K-1","name":"Kettle (de)","price":"30.00","currency":"EUR","availability":"in_stock","url":"https://shop.example/de/products/kettle"},"sources":{"sku":"json-ld","name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"},"listed":false,"home_url":null,"home_page":null}],"listing":null,"needs_browser":false,"is_blank":false}');
INSERT INTO "crawl_tasks" VALUES(14,'01a2e9cf-eb93-74b7-a689-2a050789b589',NULL,1,'https://shop.example/de/products/cap','SUCCESS',0,'2027-01-06 07:04:07.320953','2027-01-06 07:04:07.538724',1,1,'products','page','host:shop.example',1799219173,-9091660300835113636,'{"page":"page","depth":2}',3,0,NULL,NULL,NULL,NULL,'{"outcome":"read","at":1799219047.5119548,"url":null,"products":[{"fields":{"sku":"SHARED","name":"Cap (de)","price":"25.00","currency":"EUR","availability":"in_stock","url":"https://shop.example/de/products/cap"},"sources":{"sku":"json-ld","name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"},"listed":false,"home_url":null,"home_page":null}],"listing":null,"needs_browser":false,"is_blank":false}');
INSERT INTO "crawl_tasks" VALUES(15,'01a2e9cf-eb93-74b7-a689-2a069cd1b021',NULL,1,'https://shop.example/de/products/mug','SUCCESS',0,'2027-01-06 07:04:07.320953','2027-01-06 07:04:07.538724',1,1,'products','page','host:shop.example',1799219183,-3412367582635196927,'{"page":"page","depth":2}',3,0,NULL,NULL,NULL,NULL,'{"outcome":"read","at":1799219047.5075321,"url":null,"products":[{"fields":{"sku":"SHARED","name":"Mug (de)","price":"10.00","currency":"EUR","availability":"in_stock","url":"https://shop.example/de/products/mug"},"sources":{"sku":"json-ld","name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"},"listed":false,"home_url":null,"home_page":null}],"listing":null,"needs_browser":false,"is_blank":false}');
INSERT INTO "crawl_tasks" VALUES(16,'01a2e9cf-eb93-74b7-a689-2a074ba64e96',NULL,1,'https://shop.example/de/products/lamp','SUCCESS',0,'2027-01-06 07:04:07.320953','2027-01-06 07:04:07.538724',1,1,'products','page','host:shop.example',1799219193,3975314710026232566,'{"page":"page","depth":2}',3,0,NULL,NULL,NULL,NULL,'{"outcome":"read","at":1799219047.51189,"url":null,"products":[{"fields":{"sku":"L-1","name":"Lamp (de)","price":"100.00","currency":"EUR","availability":"in_stock","url":"https://shop.example/de/products/lamp"},"sources":{"sku":"json-ld","name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"},"listed":false,"home_url":null,"home_page":null}],"listing":null,"needs_browser":false,"is_blank":false}');
INSERT INTO "crawl_tasks" VALUES(17,'01a2e9cf-eb93-74b7-a689-2a086d0177e4',NULL,1,'https://shop.example/de/products/pen','SUCCESS',0,'2027-01-06 07:04:07.320953','2027-01-06 07:04:07.538724',1,1,'products','page','host:shop.example',1799219203,82230155098657392,'{"page":"page","depth":2}',3,0,NULL,NULL,NULL,NULL,'{"outcome":"read","at":1799219047.5076048,"url":null,"products":[{"fields":{"name":"Pen (de)","price":"2.00","currency":"EUR","availability":"in_stock","url":"https://shop.example/de/products/pen"},"sources":{"name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"},"listed":false,"home_url":null,"home_page":null}],"listing":null,"needs_browser":false,"is_blank":false}');
INSERT INTO "crawl_tasks" VALUES(18,'01a2e9cf-eb93-74b7-a689-2a09a5ae42c9',NULL,1,'https://shop.example/de/products/bag','SUCCESS',0,'2027-01-06 07:04:07.320953','2027-01-06 07:04:07.538724',1,1,'products','page','host:shop.example',1799219213,-8096058074814847346,'{"page":"page","depth":2}',3,0,NULL,NULL,NULL,NULL,'{"outcome":"read","at":1799219047.5074391,"url":null,"products":[{"fields":{"name":"Bag (de)","price":"45.00","currency":"EUR","availability":"in_stock","url":"https://shop.example/de/products/bag"},"sources":{"name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"},"listed":false,"home_url":null,"home_page":null}],"listing":null,"needs_browser":false,"is_blank":false}');
INSERT INTO "crawl_tasks" VALUES(19,'01a2e9cf-eb93-74b7-a689-2a0ad48d029a',NULL,1,'https://shop.example/de/products/clock','SUCCESS',0,'2027-01-06 07:04:07.320953','2027-01-06 07:04:07.538724',1,1,'products','page','host:shop.example',1799219223,9125449401131100576,'{"page":"page","depth":2}',3,0,NULL,NULL,NULL,NULL,'{"outcome":"read","at":1799219047.5075705,"url":null,"products":[],"listing":null,"needs_browser":false,"is_blank":false}');
INSERT INTO "crawl_tasks" VALUES(20,'01a2e9cf-ec73-7585-9bab-c6350aa9d380',NULL,1,'https://shop.example/','SUCCESS',0,'2027-01-06 07:04:07.538724','2027-01-06 07:04:07.838583',1,1,'products','compare','compare',1799219233,NULL,'{}',3,0,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE crawlbeat_alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT crawlbeat_alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "crawlbeat_alembic_version" VALUES('0001');
CREATE TABLE crawlbeat_alert_rules (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uuid VARCHAR(36) NOT NULL, 
	user_id BIGINT NOT NULL, 
	channel_id BIGINT NOT NULL, 
	seller_id BIGINT, 
	on_changes BOOLEAN NOT NULL, 
	on_broken BOOLEAN NOT NULL, 
	kinds TEXT NOT NULL, 
	min_drop_percent DOUBLE, 
	price_below DOUBLE, 
	digest_at VARCHAR(5), 
	timezone VARCHAR(64) NOT NULL, 
	next_digest_at DATETIME, 
	digested_id BIGINT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT uq_crawlbeat_alert_rules_uuid UNIQUE (uuid)
);
CREATE TABLE crawlbeat_catalogues (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	seller_id BIGINT NOT NULL, 
	name VARCHAR(64) NOT NULL, 
	baseline BIGINT, 
	blind_spots TEXT, 
	comparing_run_id BIGINT, 
	observed_at DATETIME, 
	item_count INTEGER DEFAULT '0' NOT NULL, 
	page_count INTEGER DEFAULT '0' NOT NULL, 
	CONSTRAINT uq_crawlbeat_catalogues_seller_id UNIQUE (seller_id, name)
);
INSERT INTO "crawlbeat_catalogues" VALUES(1,1,'products',-6836698305531796303,'[8747410978831362455]',NULL,'2027-01-06 07:04:06.860903',7,18);
CREATE TABLE crawlbeat_changes (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uuid VARCHAR(36) NOT NULL, 
	item_id BIGINT NOT NULL, 
	seller_id BIGINT NOT NULL, 
	user_id BIGINT NOT NULL, 
	run_id BIGINT NOT NULL, 
	kind VARCHAR(16) NOT NULL, 
	field VARCHAR(200), 
	old TEXT, 
	new TEXT, 
	at DATETIME NOT NULL, 
	sku TEXT, 
	name TEXT, 
	price VARCHAR(64), 
	currency VARCHAR(3), 
	url TEXT NOT NULL, 
	CONSTRAINT uq_crawlbeat_changes_uuid UNIQUE (uuid)
);
CREATE TABLE crawlbeat_channels (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uuid VARCHAR(36) NOT NULL, 
	user_id BIGINT NOT NULL, 
	name VARCHAR(200) NOT NULL, 
	description TEXT NOT NULL, 
	fingerprint VARCHAR(64) NOT NULL, 
	sealed_url TEXT NOT NULL, 
	sealed_signing_secret TEXT, 
	created_at DATETIME NOT NULL, 
	last_success_at DATETIME, 
	last_failure_at DATETIME, 
	error TEXT, 
	CONSTRAINT uq_crawlbeat_channels_user_id UNIQUE (user_id, name), 
	CONSTRAINT uq_crawlbeat_channels_uuid UNIQUE (uuid)
);
CREATE TABLE crawlbeat_counters (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name VARCHAR(100) NOT NULL, 
	value BIGINT NOT NULL, 
	CONSTRAINT uq_crawlbeat_counters_name UNIQUE (name)
);
INSERT INTO "crawlbeat_counters" VALUES(1,'duration:4',1);
INSERT INTO "crawlbeat_counters" VALUES(2,'duration:sum',4647);
INSERT INTO "crawlbeat_counters" VALUES(3,'runs:completed',1);
CREATE TABLE crawlbeat_credentials (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uuid VARCHAR(36) NOT NULL, 
	user_id BIGINT NOT NULL, 
	kind VARCHAR(16) NOT NULL, 
	name VARCHAR(200) NOT NULL, 
	scope VARCHAR(16) NOT NULL, 
	created_at DATETIME NOT NULL, 
	expires_at DATETIME, 
	CONSTRAINT uq_crawlbeat_credentials_uuid UNIQUE (uuid)
);
CREATE TABLE crawlbeat_definitions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	document TEXT NOT NULL
);
INSERT INTO "crawlbeat_definitions" VALUES(1,'{"name":"crawl","steps":[{"name":"products","crawl":{}}]}');
CREATE TABLE crawlbeat_export_chunks (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	export_id BIGINT NOT NULL, 
	position INTEGER NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT uq_crawlbeat_export_chunks_export_id UNIQUE (export_id, position)
);
CREATE TABLE crawlbeat_exports (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uuid VARCHAR(36) NOT NULL, 
	user_id BIGINT NOT NULL, 
	run_id BIGINT NOT NULL, 
	seller_id BIGINT, 
	what VARCHAR(16) NOT NULL, 
	format VARCHAR(16) NOT NULL, 
	created_at DATETIME NOT NULL, 
	expires_at DATETIME NOT NULL, 
	is_complete BOOLEAN NOT NULL, 
	row_count BIGINT NOT NULL, 
	size BIGINT NOT NULL, 
	chunk_count INTEGER NOT NULL, 
	CONSTRAINT uq_crawlbeat_exports_uuid UNIQUE (uuid)
);
CREATE TABLE crawlbeat_facts (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name VARCHAR(100) NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT uq_crawlbeat_facts_name UNIQUE (name)
);
INSERT INTO "crawlbeat_facts" VALUES(1,'oldest_reader','0001');
CREATE TABLE crawlbeat_hosts (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name VARCHAR(300) NOT NULL, 
	rate DOUBLE, 
	connections INTEGER, 
	holder VARCHAR(64), 
	held_until DATETIME, 
	wanted_by VARCHAR(64), 
	wanted_until DATETIME, 
	ready_at DATETIME, 
	pause_reason TEXT, 
	pause_seconds DOUBLE DEFAULT '0' NOT NULL, 
	waited DOUBLE DEFAULT '0' NOT NULL, 
	strikes INTEGER DEFAULT '0' NOT NULL, 
	crawl_delay DOUBLE DEFAULT '0' NOT NULL, 
	saved_at DATETIME, 
	CONSTRAINT uq_crawlbeat_hosts_name UNIQUE (name)
);
INSERT INTO "crawlbeat_hosts" VALUES(1,'shop.example',NULL,NULL,NULL,NULL,NULL,NULL,'2027-01-06 07:04:07.588713',NULL,0.0,0.0,0,0.0,'2027-01-06 07:04:07.588713');
CREATE TABLE crawlbeat_instances (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name VARCHAR(64) NOT NULL, 
	roles TEXT NOT NULL, 
	functions TEXT NOT NULL, 
	up_since DATETIME NOT NULL, 
	seen_at DATETIME NOT NULL, 
	CONSTRAINT uq_crawlbeat_instances_name UNIQUE (name)
);
CREATE TABLE crawlbeat_items (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uuid VARCHAR(36) NOT NULL, 
	catalogue_id BIGINT NOT NULL, 
	seller_id BIGINT NOT NULL, 
	user_id BIGINT NOT NULL, 
	"key" BIGINT NOT NULL, 
	place BIGINT NOT NULL, 
	sku TEXT, 
	name TEXT, 
	price VARCHAR(64), 
	currency VARCHAR(3), 
	availability VARCHAR(16), 
	url TEXT NOT NULL, 
	extra TEXT NOT NULL, 
	sources TEXT NOT NULL, 
	digest BIGINT NOT NULL, 
	home TEXT, 
	home_key BIGINT, 
	listed BOOLEAN NOT NULL, 
	misses INTEGER DEFAULT '0' NOT NULL, 
	missed_run_id BIGINT, 
	is_stale BOOLEAN NOT NULL, 
	first_seen_at DATETIME NOT NULL, 
	seen_at DATETIME NOT NULL, 
	removed_at DATETIME, 
	CONSTRAINT uq_crawlbeat_items_catalogue_id UNIQUE (catalogue_id, "key"), 
	CONSTRAINT uq_crawlbeat_items_uuid UNIQUE (uuid)
);
INSERT INTO "crawlbeat_items" VALUES(1,'01a2e9cf-ed53-70e3-b882-649f5b14a7d3',1,1,1,417558680692615851,5115691039196948259,'K-1','Kettle (de)','30.00','EUR','in_stock','https://shop.example/de/products/kettle','{}','{"sku":"json-ld","name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"}',1180714675428734615,'{"url":"https://shop.example/de/products/kettle","page":"page","carry":{},"method":"GET","body":null,"recipe":7194813396547909131}',7060806687101532694,0,0,NULL,0,'2027-01-06 07:04:07.469560','2027-01-06 07:04:07.469560',NULL);
INSERT INTO "crawlbeat_items" VALUES(2,'01a2e9cf-ed53-70e3-b882-64a0240a5db8',1,1,1,2738862021326170045,7036170030877118290,'SHARED','Mug','10.00','EUR','in_stock','https://shop.example/products/mug','{}','{"sku":"json-ld","name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"}',3967656241650669996,'{"url":"https://shop.example/products/mug","page":"page","carry":{},"method":"GET","body":null,"recipe":7194813396547909131}',-881770005439808178,0,0,NULL,0,'2027-01-06 07:04:07.511955','2027-01-06 07:04:07.511955',NULL);
INSERT INTO "crawlbeat_items" VALUES(3,'01a2e9cf-ed53-70e3-b882-64a1d6e185f0',1,1,1,-9121949454797687705,-501845657349482059,'L-1','Lamp','100.00','EUR','in_stock','https://shop.example/products/lamp','{}','{"sku":"json-ld","name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"}',2622902066950200008,'{"url":"https://shop.example/products/lamp","page":"page","carry":{},"method":"GET","body":null,"recipe":7194813396547909131}',1130070424392894085,0,0,NULL,0,'2027-01-06 07:04:07.511890','2027-01-06 07:04:07.511890',NULL);
INSERT INTO "crawlbeat_items" VALUES(4,'01a2e9cf-ed53-70e3-b882-64a2a6552698',1,1,1,-7391312743274837508,-257283307405798039,NULL,'Pen','2.00','EUR','in_stock','https://shop.example/products/pen','{}','{"name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"}',5393442824649512221,'{"url":"https://shop.example/products/pen","page":"page","carry":{},"method":"GET","body":null,"recipe":7194813396547909131}',198135172453827401,0,0,NULL,0,'2027-01-06 07:04:07.313190','2027-01-06 07:04:07.313190',NULL);
INSERT INTO "crawlbeat_items" VALUES(5,'01a2e9cf-ed53-70e3-b882-64a3d6e99d33',1,1,1,3853135570438382800,-5889542178339492097,NULL,'Bag','45.00','EUR','in_stock','https://shop.example/products/bag','{}','{"name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"}',-6537921245876007088,'{"url":"https://shop.example/products/bag","page":"page","carry":{},"method":"GET","body":null,"recipe":7194813396547909131}',-3968178934409035094,0,0,NULL,0,'2027-01-06 07:04:07.364958','2027-01-06 07:04:07.364958',NULL);
INSERT INTO "crawlbeat_items" VALUES(6,'01a2e9cf-ed53-70e3-b882-64a4c5607023',1,1,1,-1110823506134534685,-4673166433460970103,NULL,'Pen (de)','2.00','EUR','in_stock','https://shop.example/de/products/pen','{}','{"name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"}',2393448310820905605,'{"url":"https://shop.example/de/products/pen","page":"page","carry":{},"method":"GET","body":null,"recipe":7194813396547909131}',-9035180161517547152,0,0,NULL,0,'2027-01-06 07:04:07.507605','2027-01-06 07:04:07.507605',NULL);
INSERT INTO "crawlbeat_items" VALUES(7,'01a2e9cf-ed53-70e3-b882-64a51edc02b9',1,1,1,4746856308351301623,4054012229090607638,NULL,'Bag (de)','45.00','EUR','in_stock','https://shop.example/de/products/bag','{}','{"name":"json-ld","price":"json-ld","currency":"json-ld","availability":"json-ld","url":"json-ld"}',2816294561943404637,'{"url":"https://shop.example/de/products/bag","page":"page","carry":{},"method":"GET","body":null,"recipe":7194813396547909131}',-2324204761591295489,0,0,NULL,0,'2027-01-06 07:04:07.507439','2027-01-06 07:04:07.507439',NULL);
CREATE TABLE crawlbeat_pages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	"key" BIGINT NOT NULL, 
	catalogue_id BIGINT NOT NULL, 
	version BIGINT NOT NULL, 
	etag TEXT, 
	last_modified TEXT, 
	reading TEXT NOT NULL, 
	fetched_at DATETIME NOT NULL, 
	CONSTRAINT uq_crawlbeat_pages_key UNIQUE ("key")
);
INSERT INTO "crawlbeat_pages" VALUES(1,-7028868393217276061,1,1536197081260998919,'"2353f7743118c0d6"',NULL,'{"products":[],"follow":[{"page":"guessed-sitemap","urls":["https://shop.example/sitemap.xml"],"deeper":false,"method":"GET","body":null,"carry":{},"only_if_changed":false}],"listing":null,"needs_browser":false,"cut_short":null}','2027-01-06 07:04:07.320953');
CREATE TABLE crawlbeat_secrets (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uuid VARCHAR(36) NOT NULL, 
	user_id BIGINT NOT NULL, 
	name VARCHAR(64) NOT NULL, 
	sealed TEXT NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT uq_crawlbeat_secrets_user_id UNIQUE (user_id, name), 
	CONSTRAINT uq_crawlbeat_secrets_uuid UNIQUE (uuid)
);
CREATE TABLE crawlbeat_sellers (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uuid VARCHAR(36) NOT NULL, 
	user_id BIGINT NOT NULL, 
	name VARCHAR(200) NOT NULL, 
	url TEXT NOT NULL, 
	host VARCHAR(300) NOT NULL, 
	vars TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT uq_crawlbeat_sellers_user_id UNIQUE (user_id, name), 
	CONSTRAINT uq_crawlbeat_sellers_uuid UNIQUE (uuid)
);
INSERT INTO "crawlbeat_sellers" VALUES(1,'01a2e9cf-dbcf-73fb-b4d5-81c0d880a9d3',1,'https://shop.example/','https://shop.example/','shop.example','{}','2027-01-06 07:04:03.192066','2027-01-06 07:04:03.192066');
CREATE TABLE crawlbeat_sign_ins (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	"key" BIGINT NOT NULL, 
	attempts INTEGER DEFAULT '0' NOT NULL, 
	first_at DATETIME NOT NULL, 
	CONSTRAINT uq_crawlbeat_sign_ins_key UNIQUE ("key")
);
CREATE TABLE crawlbeat_troubles (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uuid VARCHAR(36) NOT NULL, 
	user_id BIGINT NOT NULL, 
	seller_id BIGINT NOT NULL, 
	workflow_id BIGINT NOT NULL, 
	reason TEXT NOT NULL, 
	cause BIGINT NOT NULL, 
	is_broken BOOLEAN NOT NULL, 
	told_broken BOOLEAN NOT NULL, 
	untold_since DATETIME, 
	told_at DATETIME, 
	CONSTRAINT uq_crawlbeat_troubles_seller_id UNIQUE (seller_id, workflow_id), 
	CONSTRAINT uq_crawlbeat_troubles_uuid UNIQUE (uuid)
);
CREATE TABLE crawlbeat_users (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uuid VARCHAR(36) NOT NULL, 
	email VARCHAR(254) NOT NULL, 
	password_hash TEXT, 
	is_admin BOOLEAN NOT NULL, 
	is_active BOOLEAN NOT NULL, 
	token_epoch INTEGER DEFAULT '0' NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT uq_crawlbeat_users_email UNIQUE (email), 
	CONSTRAINT uq_crawlbeat_users_uuid UNIQUE (uuid)
);
INSERT INTO "crawlbeat_users" VALUES(1,'01a2e9cf-db19-75ae-abb9-48d14a69bded','admin@crawlbeat.local',NULL,1,1,0,'2027-01-06 07:04:03.097687');
CREATE TABLE crawlbeat_workflows (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uuid VARCHAR(36) NOT NULL, 
	user_id BIGINT NOT NULL, 
	name VARCHAR(200) NOT NULL, 
	definition_id BIGINT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT uq_crawlbeat_workflows_user_id UNIQUE (user_id, name), 
	CONSTRAINT uq_crawlbeat_workflows_uuid UNIQUE (uuid)
);
INSERT INTO "crawlbeat_workflows" VALUES(1,'01a2e9cf-db78-7611-b22f-69068a299412',1,'crawl',1,'2027-01-06 07:04:03.192066','2027-01-06 07:04:03.192066');
CREATE TABLE schedule_history (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uuid VARCHAR(36) NOT NULL, 
	schedule_id BIGINT, 
	run_key VARCHAR(64) NOT NULL, 
	scheduled_for DATETIME NOT NULL, 
	triggered_at DATETIME NOT NULL, 
	origin VARCHAR(16) NOT NULL, 
	user_id BIGINT NOT NULL, 
	workflow_id BIGINT NOT NULL, 
	definition_id BIGINT NOT NULL, 
	seller_id BIGINT, 
	options TEXT NOT NULL, 
	status VARCHAR(16) NOT NULL, 
	steps TEXT NOT NULL, 
	started_at DATETIME, 
	finished_at DATETIME, 
	deadline_at DATETIME, 
	duration_ms BIGINT, 
	error TEXT, 
	task_count INTEGER DEFAULT '0' NOT NULL, 
	covers BIGINT NOT NULL, 
	covers_until DATETIME, 
	tasks_pruned INTEGER DEFAULT '0' NOT NULL, 
	reported_id BIGINT DEFAULT '0' NOT NULL, 
	CONSTRAINT uq_schedule_history_schedule_id UNIQUE (schedule_id, run_key, scheduled_for), 
	CONSTRAINT uq_schedule_history_uuid UNIQUE (uuid)
);
INSERT INTO "schedule_history" VALUES(1,'01a2e9cf-dc07-715e-954a-1920f05bf44e',NULL,'','2027-01-06 07:04:03.192066','2027-01-06 07:04:03.192066','manual',1,1,1,1,'{"rate":0.0,"allow_host":"shop.example","is_awaited":true,"seller":{"name":"https://shop.example/","url":"https://shop.example/","vars":{}}}','completed','{"products":{"status":"completed","open":0,"started":1799219043.192066,"finished":1799219047.838583,"error":null,"output":{"items":7,"changes":0,"pages":18},"counts":{"pages":18,"done":18,"items":7,"changes":0},"crawl":{"id":"01a2e9cf-ea0b-7043-9fc0-473206534a84","began":1799219046.860903,"catalogue":1,"max_pages":50000,"recipe":7194813396547909131,"version":1536197081260998919,"baseline":-6836698305531796303}}}','2027-01-06 07:04:03.192066','2027-01-06 07:04:07.838583',NULL,4647,NULL,20,1,NULL,0,0);
CREATE TABLE schedules (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uuid VARCHAR(36) NOT NULL, 
	workflow_id BIGINT NOT NULL, 
	user_id BIGINT NOT NULL, 
	creator_id BIGINT, 
	job_id VARCHAR(200) NOT NULL, 
	name VARCHAR(200) NOT NULL, 
	description TEXT, 
	seller_id BIGINT, 
	trigger_type VARCHAR(16) NOT NULL, 
	timezone VARCHAR(64) NOT NULL, 
	cron_expression VARCHAR(200), 
	interval TEXT, 
	anchor_at DATETIME, 
	run_date DATETIME, 
	coalesce BOOLEAN NOT NULL, 
	max_instances INTEGER NOT NULL, 
	misfire_grace_time INTEGER, 
	overlap VARCHAR(16) NOT NULL, 
	jitter_seconds INTEGER DEFAULT '0' NOT NULL, 
	start_at DATETIME, 
	end_at DATETIME, 
	max_runs INTEGER, 
	excluded_dates TEXT, 
	run_timeout_seconds INTEGER, 
	pause_after_failures INTEGER, 
	job TEXT, 
	is_active BOOLEAN NOT NULL, 
	paused_reason TEXT, 
	error TEXT, 
	next_run_at DATETIME, 
	last_run_at DATETIME, 
	last_due_at DATETIME, 
	run_count BIGINT DEFAULT '0' NOT NULL, 
	fired_count BIGINT DEFAULT '0' NOT NULL, 
	running_count INTEGER DEFAULT '0' NOT NULL, 
	waiting_count INTEGER DEFAULT '0' NOT NULL, 
	total_runs BIGINT DEFAULT '0' NOT NULL, 
	successful_runs BIGINT DEFAULT '0' NOT NULL, 
	failed_runs BIGINT DEFAULT '0' NOT NULL, 
	total_duration_ms BIGINT DEFAULT '0' NOT NULL, 
	last_status VARCHAR(16), 
	failures_in_a_row INTEGER DEFAULT '0' NOT NULL, 
	skips_in_a_row INTEGER DEFAULT '0' NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	deleted_at DATETIME, 
	CONSTRAINT uq_schedules_job_id UNIQUE (job_id), 
	CONSTRAINT uq_schedules_uuid UNIQUE (uuid)
);
CREATE INDEX idx_credential_user ON crawlbeat_credentials (user_id, id);
CREATE INDEX idx_sign_in_first ON crawlbeat_sign_ins (first_at);
CREATE INDEX idx_rule_digest ON crawlbeat_alert_rules (next_digest_at) WHERE next_digest_at IS NOT NULL;
CREATE INDEX idx_rule_user ON crawlbeat_alert_rules (user_id, seller_id);
CREATE INDEX idx_trouble_cause ON crawlbeat_troubles (user_id, cause);
CREATE INDEX idx_trouble_untold ON crawlbeat_troubles (untold_since) WHERE untold_since IS NOT NULL;
CREATE INDEX idx_export_expiry ON crawlbeat_exports (expires_at);
CREATE INDEX idx_export_user ON crawlbeat_exports (user_id, id);
CREATE INDEX idx_item_seller ON crawlbeat_items (seller_id, id);
CREATE INDEX idx_item_user ON crawlbeat_items (user_id, id);
CREATE INDEX idx_change_at ON crawlbeat_changes (at);
CREATE INDEX idx_change_item ON crawlbeat_changes (item_id, id);
CREATE INDEX idx_change_run ON crawlbeat_changes (run_id, id);
CREATE INDEX idx_change_seller ON crawlbeat_changes (seller_id, id);
CREATE INDEX idx_change_user ON crawlbeat_changes (user_id, id);
CREATE INDEX idx_page_catalogue ON crawlbeat_pages (catalogue_id, fetched_at);
CREATE INDEX idx_schedule_active_next_run ON schedules (is_active, next_run_at) WHERE deleted_at IS NULL;
CREATE INDEX idx_schedule_seller ON schedules (seller_id) WHERE seller_id IS NOT NULL;
CREATE INDEX idx_schedule_user ON schedules (user_id, id);
CREATE INDEX idx_schedule_workflow_active ON schedules (workflow_id, is_active) WHERE deleted_at IS NULL;
CREATE INDEX idx_schedule_history_deadline ON schedule_history (deadline_at) WHERE deadline_at IS NOT NULL;
CREATE INDEX idx_schedule_history_ended ON schedule_history (tasks_pruned, finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX idx_schedule_history_recent ON schedule_history (schedule_id, triggered_at DESC);
CREATE INDEX idx_schedule_history_seller ON schedule_history (seller_id, id) WHERE seller_id IS NOT NULL;
CREATE INDEX idx_schedule_history_status ON schedule_history (status, id);
CREATE INDEX idx_schedule_history_user ON schedule_history (user_id, id);
CREATE INDEX idx_scheduler_status ON crawl_tasks (crawl_scheduler_id, status);
CREATE INDEX idx_status_created_at ON crawl_tasks (status, created_at);
CREATE INDEX idx_task_dedupe ON crawl_tasks (dedupe_key) WHERE dedupe_key IS NOT NULL;
CREATE INDEX idx_task_run ON crawl_tasks (run_id, id);
CREATE INDEX idx_outbox_queue ON crawl_task_outbox (lane, turn) WHERE lane IS NOT NULL;
CREATE INDEX idx_status_retry ON crawl_task_outbox (status, retry_count);
CREATE INDEX idx_seller_host ON crawlbeat_sellers (host);
CREATE INDEX idx_seller_user ON crawlbeat_sellers (user_id, id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('crawlbeat_facts',1);
INSERT INTO "sqlite_sequence" VALUES('crawlbeat_users',1);
INSERT INTO "sqlite_sequence" VALUES('crawlbeat_definitions',1);
INSERT INTO "sqlite_sequence" VALUES('crawlbeat_workflows',1);
INSERT INTO "sqlite_sequence" VALUES('crawlbeat_sellers',1);
INSERT INTO "sqlite_sequence" VALUES('schedule_history',1);
INSERT INTO "sqlite_sequence" VALUES('crawl_tasks',20);
INSERT INTO "sqlite_sequence" VALUES('crawl_task_outbox',20);
INSERT INTO "sqlite_sequence" VALUES('crawlbeat_instances',2);
INSERT INTO "sqlite_sequence" VALUES('crawlbeat_catalogues',1);
INSERT INTO "sqlite_sequence" VALUES('crawlbeat_hosts',1);
INSERT INTO "sqlite_sequence" VALUES('crawlbeat_pages',1);
INSERT INTO "sqlite_sequence" VALUES('crawlbeat_items',7);
INSERT INTO "sqlite_sequence" VALUES('crawlbeat_counters',3);
COMMIT;
