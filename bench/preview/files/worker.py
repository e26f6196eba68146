import os, signal, time, redis
signal.signal(signal.SIGTERM, lambda *a: os._exit(0))
queue = redis.Redis("redis")
while True:
    try:
        job = queue.blpop("jobs", 5)
        if job: print("processed", job, flush=True)
    except redis.RedisError as e: print(e, flush=True); time.sleep(2)
