//! The pantry's stock and sessions, kept in Redis.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;

pub struct Store(BufReader<TcpStream>);

/// Whether something may be called this.
pub fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '-')
}

impl Store {
    /// Connects to the Redis at `REDIS_URL`.
    pub fn open() -> io::Result<Self> {
        let url = std::env::var("REDIS_URL").map_err(|_| io::Error::other("set REDIS_URL"))?;
        let stream = TcpStream::connect(url.trim_start_matches("redis://"))?;
        Ok(Self(BufReader::new(stream)))
    }

    /// Returns how many there are now.
    pub fn add(&mut self, name: &str, count: u32) -> io::Result<u32> {
        let total = self.call(&["HINCRBY", "stock", name, &count.to_string()])?;
        total.concat().parse().map_err(io::Error::other)
    }

    /// In the order of their names.
    pub fn stock(&mut self) -> io::Result<Vec<(String, u32)>> {
        let mut stock = Vec::new();
        for pair in self.call(&["HGETALL", "stock"])?.chunks_exact(2) {
            stock.push((pair[0].clone(), pair[1].parse().map_err(io::Error::other)?));
        }
        stock.sort();
        Ok(stock)
    }

    pub fn clear(&mut self) -> io::Result<()> {
        self.call(&["DEL", "stock"]).map(drop)
    }

    pub fn open_session(&mut self, session: &str, user: &str) -> io::Result<()> {
        self.call(&["HSET", "sessions", session, user]).map(drop)
    }

    pub fn close_session(&mut self, session: &str) -> io::Result<()> {
        self.call(&["HDEL", "sessions", session]).map(drop)
    }

    pub fn user_of(&mut self, session: &str) -> io::Result<Option<String>> {
        Ok(self.call(&["HGET", "sessions", session])?.pop())
    }

    fn call(&mut self, words: &[&str]) -> io::Result<Vec<String>> {
        let mut request = format!("*{}\r\n", words.len());
        for word in words {
            request += &format!("${}\r\n{word}\r\n", word.len());
        }
        self.0.get_mut().write_all(request.as_bytes())?;
        self.reply()
    }

    /// The values of one reply, which are none for Redis's nil.
    fn reply(&mut self) -> io::Result<Vec<String>> {
        let mut line = String::new();
        self.0.read_line(&mut line)?;
        let (kind, rest) = line.trim_end().split_at_checked(1).unwrap_or_default();
        let mut values = Vec::new();
        match (kind, rest.parse::<usize>()) {
            ("+" | ":", _) => values.push(rest.to_owned()),
            ("$", Ok(length)) => {
                let mut bytes = vec![0; length + 2];
                self.0.read_exact(&mut bytes)?;
                values.push(String::from_utf8_lossy(&bytes[..length]).into_owned());
            }
            ("$", Err(_)) => {}
            ("*", Ok(count)) => {
                for _ in 0..count {
                    values.extend(self.reply()?);
                }
            }
            _ => return Err(io::Error::other(format!("Redis said: {line}"))),
        }
        Ok(values)
    }
}

#[cfg(test)]
mod tests {
    // verifies: STK-4
    #[test]
    fn a_name_is_one_word() {
        assert!(super::is_name("green-tea"));
        assert!(!super::is_name("green tea") && !super::is_name(""));
    }
}
