services:
  redis:
    command: redis-server --bind 127.0.0.1 --port $PORT --dir $SCRATCH --save ''
    url: redis://127.0.0.1:$PORT
devServer:
  command: pantry-api
  url: http://127.0.0.1:$PORT
envFile: test.env
headers:
  Authorization: Bearer $PANTRY_TOKEN
jobs: 4
denyManual: true
profiles:
  # Each file gets a Redis and a server of its own.
  isolated:
    services:
      redis: {perFile: true}
