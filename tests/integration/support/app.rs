//! Projects whose run starts `app.py`.

use super::{Project, eventually, is_running};

pub const DEV_SERVER: &str =
    "devServer:\n  url: http://127.0.0.1:$PORT\n  command: python3 app.py\n";
pub const REDIS: &str = "redis-server --bind 127.0.0.1 --port $PORT --dir $SCRATCH";

impl Project {
    /// `settings` follow those of the server, so an indented line adds to them.
    pub fn with_app(self, settings: &str) -> Self {
        self.with("app.py", include_str!("app.py"))
            .with("mdaccept.yaml", format!("{DEV_SERVER}{settings}"))
    }

    /// How many servers were started, once all have ended.
    #[track_caller]
    pub fn ended_servers(&self) -> usize {
        let pids = self.read("server.pids");
        eventually("the servers ended", || !pids.lines().any(is_running));
        std::fs::remove_file(self.path("server.pids")).unwrap();
        pids.lines().count()
    }
}
