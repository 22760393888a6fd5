//! Finds a port for a server to listen on.

use std::io;
use std::net::Ipv4Addr;

use tokio::net::TcpSocket;

/// A port of loopback that nothing uses now.
pub fn unused() -> io::Result<u16> {
    Ok(bind_any()?.local_addr()?.port())
}

/// A child that another thread starts meanwhile has a copy of this socket until it runs its
/// program. So the socket never listens, or the copy would be taken for a server. It also offers to
/// share its address, in case the copy is still open when the real server binds.
fn bind_any() -> io::Result<TcpSocket> {
    let socket = TcpSocket::new_v4()?;
    socket.set_reuseaddr(true)?;
    socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
    Ok(socket)
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn a_socket_that_is_still_open_is_no_server_and_hinders_none() {
        let socket = bind_any().unwrap();
        let address = socket.local_addr().unwrap();
        let refusal = TcpStream::connect(address).unwrap_err();
        assert_eq!(refusal.kind(), io::ErrorKind::ConnectionRefused);

        let _server = TcpListener::bind(address).unwrap();
        TcpStream::connect(address).unwrap();
    }
}
