import threading, time, redis, psycopg2.pool
from flask import Flask, request
app = Flask(__name__)
pool = psycopg2.pool.ThreadedConnectionPool(2, 4, host="postgres-0.postgres", user="postgres", connect_timeout=10)
r = redis.Redis("redis", health_check_interval=15)
def q(s, a=None):
    c = pool.getconn()
    try:
        c.autocommit = True
        k = c.cursor(); k.execute(s, a); return k.fetchall() if k.description else None
    finally: pool.putconn(c)
q("create table if not exists orders(id serial, item text)")
def ping():
    while True:
        time.sleep(15)
        try: q("select 1"); r.ping()
        except Exception as e: print("ping", e, flush=True)
threading.Thread(target=ping, daemon=True).start()
@app.route("/healthz")
def h(): return "ok\n"
@app.route("/metrics")
def m(): return "shop_up 1\n", 200, {"Content-Type": "text/plain; version=0.0.4"}
@app.route("/", methods=["GET", "POST"])
def o():
    if request.method == "POST":
        q("insert into orders(item) values(%s)", (request.get_data(as_text=True),)); r.lpush("jobs", "mail")
    return "orders=%d\n" % q("select count(*) from orders")[0][0]
