use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};

use crate::{Error, Host, Joiner, Secret, Settings};

/// The UDP port of an address that names none.
const DEFAULT_PORT: u16 = 7460;

/// The flags of a program that can host or join. Flatten them into its own.
#[derive(clap::Args, Clone, Debug, Default)]
#[group(id = "network")]
pub struct Args {
    /// Let others join: on loopback, unless given an address such as 0.0.0.0:7460
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, value_parser = local_address)]
    #[arg(default_missing_value = "localhost", conflicts_with = "join")]
    pub host: Option<SocketAddr>,
    /// Join a host: NAME, NAME:PORT, or a PORT on this machine
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, value_parser = remote_address)]
    #[arg(default_missing_value = "localhost")]
    pub join: Option<SocketAddr>,
    /// The session's secret [default: JOGAK_SECRET; or else a host makes one up]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    secret: Option<String>,
    /// The most to send to each peer, in kilobytes a second [default: 1000]
    #[arg(long, value_name = "KB", value_parser = clap::value_parser!(u32).range(10..=1_000_000))]
    bandwidth: Option<u32>,
}

/// The end of a session that [`Args`] asked for.
#[allow(missing_docs)]
pub enum Session {
    Host(Box<Host>),
    Joiner(Box<Joiner>),
}

impl Args {
    /// Starts to host or join, if either was asked for. Show the user [`Host::invitation`].
    pub fn open(&self, mut settings: Settings) -> Result<Option<Session>, Error> {
        if let Some(kilobytes) = self.bandwidth {
            settings.bytes_per_second = kilobytes.saturating_mul(1000);
        }
        Ok(if let Some(address) = self.host {
            let secret = self.given_secret()?.unwrap_or_else(Secret::generate);
            Some(Session::Host(Box::new(Host::bind(address, &secret, settings)?)))
        } else if let Some(address) = self.join {
            let secret = self.given_secret()?.ok_or(Error::NoSecret)?;
            Some(Session::Joiner(Box::new(Joiner::connect(address, &secret, settings)?)))
        } else {
            None
        })
    }

    fn given_secret(&self) -> Result<Option<Secret>, Error> {
        let text = self.secret.clone().or_else(|| std::env::var("JOGAK_SECRET").ok());
        text.map(|text| text.parse()).transpose()
    }
}

fn local_address(text: &str) -> Result<SocketAddr, String> {
    let port = match text {
        "localhost" => Ok(DEFAULT_PORT),
        _ => text.strip_prefix("localhost:").unwrap_or(text).parse(),
    };
    port.map(|port| (Ipv4Addr::LOCALHOST, port).into())
        .or_else(|_| text.parse::<IpAddr>().map(|ip| (ip, DEFAULT_PORT).into()))
        .or_else(|_| text.parse())
        .map_err(|_| "expected PORT, IP or IP:PORT (a file goes before this flag)".into())
}

fn remote_address(text: &str) -> Result<SocketAddr, String> {
    local_address(text).or_else(|_| {
        let found = text.to_socket_addrs().or_else(|_| (text, DEFAULT_PORT).to_socket_addrs());
        // A host on 0.0.0.0 hears IPv4 only.
        let first = found.map_err(|error| error.to_string())?.min_by_key(SocketAddr::is_ipv6);
        first.ok_or_else(|| "the name has no address".into())
    })
}
