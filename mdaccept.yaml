devServer:
  command: cargo run --quiet --example shop
  url: http://127.0.0.1:$PORT
  startupSeconds: 600
# These hold markers for criteria of their own.
exclude:
  - examples/pantry
  - examples/spec-kit
