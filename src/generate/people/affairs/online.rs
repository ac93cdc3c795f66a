//! A person's account and devices. The values that have no language come from `fake`, driven by our own streams.

use std::convert::Infallible;
use std::net::Ipv6Addr;

use fake::Fake;
use fake::faker::internet::en::{IPv4, IPv6, MACAddress, Password, UserAgent, Username};
use fake::rand::TryRng;

use crate::base::seed::{Seed, Stream};
use crate::dataset::row::record;
use crate::generate::locale::Identifiers;

/// The networks that RFC 5737 sets aside for documentation.
const RESERVED_NETWORKS: [&str; 3] = ["192.0.2", "198.51.100", "203.0.113"];
/// Characters that a reader of the image could not tell apart.
const LOOKALIKES: &str = "Il1O0";

record! {
    struct Online {
        username: String,
        password: String,
        wifi_password: String,
        ip_address: String,
        ipv6_address: String,
        mac_address: String,
        user_agent: String,
    }
}

impl TryRng for Stream {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.bits() >> 32) as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.bits())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        bytes.fill_with(|| self.bits() as u8);
        Ok(())
    }
}

/// `number` is one that nobody else has.
pub(super) fn online(number: u64, identifiers: Identifiers, seed: Seed) -> Online {
    let mut random = seed.stream("addresses");
    let (ip_address, ipv6_address, mac_address) = match identifiers {
        Identifiers::Reserved => {
            let mut group = || random.bits() as u16;
            // RFC 3849's prefix.
            let ipv6 = Ipv6Addr::new(0x2001, 0xdb8, group(), group(), group(), group(), group(), group());
            let ipv4 = format!("{}.{}", random.pick(&RESERVED_NETWORKS), random.int(1, 254));
            // RFC 7042's range.
            (ipv4, ipv6.to_string(), format!("00:00:5E:00:53:{:02X}", random.below(256)))
        }
        Identifiers::Realistic => (
            IPv4().fake_with_rng(&mut random),
            IPv6().fake_with_rng(&mut random),
            MACAddress().fake_with_rng(&mut random),
        ),
    };
    let username: String = Username().fake_with_rng(&mut seed.stream("username"));
    let password = |name| {
        let long: String = Password(40..41).fake_with_rng(&mut seed.stream(name));
        long.chars().filter(|c| !LOOKALIKES.contains(*c)).take(12).collect()
    };
    Online {
        username: format!("{}{number}", username.trim_end_matches(char::is_numeric)),
        password: password("password"),
        wifi_password: password("wifi_password"),
        ip_address,
        ipv6_address,
        mac_address,
        user_agent: UserAgent().fake_with_rng(&mut seed.stream("user_agent")),
    }
}
