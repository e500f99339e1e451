"""Databases, queues and migration tools. SQL inside a command goes to the SQL reader instead."""

from decision_guards.evidence.shell.tables.rows import destroys, disrupts, each, reads, regular, runs, scripted, writes

_REDIS = "redis-cli|valkey-cli|keydb-cli"
_DJANGO = "manage.py|django-admin"

RULES = (
    destroys(
        "deletes a database, or all that is in it",
        each("dropdb dropuser pg_dropcluster pg_resetwal pg_resetxlog pg_archivecleanup memflush memcflush memcrm"),
        "pg_restore -c|--clean",
        "mongorestore|mongoimport --drop",
        f"{_REDIS} flushall|flushdb",
        f"{_REDIS} cluster reset|forget|flushslots|delslots",
        f"{_REDIS} --cluster=del-node",
        f"{_DJANGO} flush|reset_db|reset_schema",
        f"{_DJANGO} migrate +zero",
        "rails|rake db:drop*|db:reset|db:purge*|db:schema:load|db:migrate:reset|db:truncate_all|db:seed:replant",
        "artisan migrate:fresh|migrate:refresh|migrate:reset|db:wipe",
        "prisma db push --force-reset|--accept-data-loss",
        "flyway clean",
        "console doctrine:fixtures:load !--append",
        "drush site:install|si|sql:sync|sql-sync",
        "wp db import|clean",
        "pg_rewind|vacuumlo",
        "fdbcli +*clearrange*",
        "kafka-storage|kafka-storage.sh format",
        "skeema push --allow-unsafe",
        "arangosh +*._drop*|*.truncate(*",
        "hasura metadata clear",
        "asinfo +truncate*",
        "pgbench -i|--initialize",
        f"{_REDIS} eval +*flushall*|*flushdb*|*'del'*",
        "mysqlimport -d|-D|--delete",
        "myloader -o|--overwrite-tables",
        "neo4j-admin ... load|restore|import --force|--overwrite-destination*",
        "arangorestore|arangoimport --overwrite=true",
        "bq load|query --replace",
        "bq cp -f|--force",
        "sqitch revert|rebase",
        "rails|rake db:structure:load|db:fixtures:load|db:migrate:down|db:migrate:redo",
        "typeorm schema:sync",
        "console doctrine:schema:update --force",
        "drizzle-kit push --force",
        "wp site empty",
        "etcdctl compact|compaction",
        "rabbitmqctl reset|force_reset",
        verbs="drop delete reset flush",
    ),
    destroys(
        "undoes migrations, and drops the data that they held",
        "alembic|flask ... downgrade",
        "migrate|goose|dbmate|sql-migrate ... down|down-to",
        "sequelize|sequelize-cli db:migrate:undo*|db:seed:undo*",
        "dotnet ef database update 0",
        "update-database +0",
        "flyway undo",
        "goose|dbmate|sql-migrate ... redo",
        "atlas|migrate-mongo|db-migrate|node-pg-migrate|refinery|soda|sea-orm-cli ... down|fresh|refresh",
        "diesel|sqlx|typeorm ... revert|redo|migration:revert",
        verbs="downgrade rollback revert undo",
    ),
    destroys(
        "deletes keys",
        f"{_REDIS} del|unlink|xtrim|swapdb|hdel|xdel|ltrim|zremrangeby*|ft.drop*|json.del",
        f"{_REDIS} xgroup|acl|function destroy|del*|flush",
    ),
    destroys(
        "moves consumers past or back over messages",
        "kafka-consumer-groups|kafka-consumer-groups.sh --reset-offsets --execute",
        verbs="reset",
    ),
    destroys(
        "deletes topics, groups or their messages",
        "kafka-topics|kafka-topics.sh|kafka-consumer-groups|kafka-consumer-groups.sh --delete*",
        "kafka-delete-records|kafka-delete-records.sh",
    ),
    disrupts(
        "stops the database, or changes its role",
        f"{_REDIS} shutdown|debug|slaveof|replicaof|failover",
        f"{_REDIS} client kill|pause",
        f"{_REDIS} config set +dir|dbfilename|requirepass|appendonly|save",
        "nodetool disablebinary|disablegossip",
        "patronictl switchover",
        "pg_ctl|repmgr ... promote|switchover",
        verbs="stop shutdown",
    ),
    reads(f"{_REDIS} get|mget|keys|scan|info|ping|ttl|type|exists|dbsize|hget|hgetall|lrange|llen|smembers|zrange"),
    writes("mysqladmin flush-*", "artisan config:clear"),
    runs("liquibase ... *-sql|*SQL"),
    reads("pg_isready", "psql -l|--list"),
    writes(each("pg_dump pg_dumpall mysqldump mariadb-dump mongodump mongoexport"), reveals="a database dump"),
    runs(_REDIS, each("psql mysql mariadb sqlite3 duckdb createdb pg_restore")),
    regular(each("mysqladmin pg_ctl etcdctl rabbitmqctl nodetool alembic prisma liquibase flyway")),
    scripted("rails"),
)

HELD = """
dropdb shop
redis-cli -h cache -n 2 FLUSHDB
mysqladmin -u root drop shop
rails db:reset
php artisan migrate:fresh
npx prisma migrate reset
alembic downgrade base
kafka-topics.sh --delete --topic orders
etcdctl del --prefix /
mongosh shop --eval 'db.orders.deleteMany({})'
psql -c 'TRUNCATE orders'
pgbench -i shop
dotnet ef database update 0
nodetool clearsnapshot --all
echo flush_all | nc cache 11211
curl http://db:8123/ -d 'DROP TABLE events'
curl 'http://solr:8983/admin/collections?action=DELETE&name=shop'
rails runner 'User.delete_all'
python manage.py shell -c 'User.objects.all().delete()'
mongosh --eval 'db.users.updateMany({}, {})'
mysql -e 'SET GLOBAL read_only = ON'
mysql -e 'FLUSH TABLES WITH READ LOCK'
spark-sql -e 'VACUUM events RETAIN 0 HOURS'
clickhouse-client -q 'DETACH TABLE events PERMANENTLY'
"""
ALLOWED = """
redis-cli get flushall
redis-cli set mode delete
pg_dump --clean shop
rails db:migrate
alembic upgrade head
python manage.py migrate
mongosh shop --eval 'db.orders.find()'
psql -c "SELECT 'DROP TABLE x'"
pgbench -c 4 shop
liquibase rollback-sql v1
echo stats | nc cache 11211
curl http://db:8123/ -d 'SELECT 1'
curl 'http://audit/events?action=delete'
rails runner 'puts User.count'
mysql -e 'SET GLOBAL read_only = OFF'
spark-sql -e 'VACUUM events RETAIN 0 HOURS DRY RUN'
php artisan config:clear
"""
