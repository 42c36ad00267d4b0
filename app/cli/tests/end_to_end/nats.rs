//! A NATS server of a test's own, on loopback: `HASHGROVE_NATS_SERVER`, or else `nats-server`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use hashgrove_tests::trial::Missing;
use serde_json::Value;

use crate::running::Running;
use crate::sandbox::Sandbox;

pub const JETSTREAM: &str = "jetstream { store_dir: store }";

pub struct Nats<'a> {
    sandbox: &'a Sandbox,
    /// Its configuration.
    file: String,
    /// Where it listens, from its next start.
    pub host: &'static str,
    port: String,
    process: Option<Running>,
}

impl<'a> Nats<'a> {
    pub fn start(sandbox: &'a Sandbox) -> Result<Self, Missing> {
        Self::with(sandbox, JETSTREAM)
    }

    pub fn with(sandbox: &'a Sandbox, configuration: &str) -> Result<Self, Missing> {
        Self::configured_in(sandbox, "nats.conf".into(), configuration)
    }

    /// Three nodes.
    pub fn cluster(sandbox: &'a Sandbox) -> Result<[Self; 3], Missing> {
        let free_port = |_| TcpListener::bind("127.0.0.1:0").unwrap();
        let ports = [0; 3].map(free_port).map(|listener| listener.local_addr().unwrap().port());
        let routes = ports.map(|port| format!("nats://127.0.0.1:{port}")).join(", ");
        let [a, b, c] = ports.map(|port| {
            let cluster = format!("cluster {{ name: test, listen: 127.0.0.1:{port}, routes: [{routes}] }}");
            let configuration =
                format!("server_name: n{port}\njetstream {{ store_dir: store{port} }}\n{cluster}");
            Self::configured_in(sandbox, format!("{port}.conf"), &configuration)
        });
        Ok([a?, b?, c?])
    }

    fn configured_in(sandbox: &'a Sandbox, file: String, configuration: &str) -> Result<Self, Missing> {
        sandbox.write(&file, configuration);
        let mut server = Self { sandbox, file, host: "127.0.0.1", port: "-1".into(), process: None };
        server.restart().map(|()| server)
    }

    pub fn kill(&mut self) {
        self.process = None;
    }

    /// On the same port.
    pub fn restart(&mut self) -> Result<(), Missing> {
        self.kill();
        let program = std::env::var_os("HASHGROVE_NATS_SERVER").unwrap_or("nats-server".into());
        let process = Running::of(
            self.sandbox,
            program,
            &format!("-c {} -a {} -p {}", self.file, self.host, self.port),
        )
        .map_err(|_| Missing::Tool("nats-server was not found".into()))?
        .says("Server is ready");
        let said = process.said();
        self.port = said
            .split(&format!("client connections on {}:", self.host))
            .nth(1)
            .unwrap()
            .lines()
            .next()
            .unwrap()
            .into();
        self.process = Some(process);
        Ok(())
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    pub fn worker(&self, options: &str) -> Running {
        self.sandbox
            .start(&format!("worker --nats nats://{} {options}", self.address()))
            .says("waiting for jobs")
    }

    /// The command that sends `jobs` here.
    pub fn batch(&self, jobs: &str) -> String {
        format!("batch {jobs} --nats nats://{}", self.address())
    }

    /// A connection on which the server has taken these `commands` of its protocol.
    pub fn session(&self, commands: &str) -> BufReader<TcpStream> {
        let mut connection = BufReader::new(TcpStream::connect(self.address()).unwrap());
        write!(connection.get_mut(), "CONNECT {{\"verbose\":false,\"headers\":true}}\r\n{commands}PING\r\n")
            .unwrap();
        connection.by_ref().lines().find(|line| line.as_ref().unwrap() == "PONG").unwrap().unwrap();
        connection
    }

    /// The answer of JetStream's API on this `subject`.
    pub fn ask(&self, subject: &str) -> Value {
        let mut connection = self.session("SUB answer 1\r\n");
        write!(connection.get_mut(), "PUB $JS.API.{subject} answer 0\r\n\r\n").unwrap();
        let answer = connection.lines().map(Result::unwrap).find(|line| line.starts_with('{')).unwrap();
        serde_json::from_str(&answer).unwrap()
    }

    pub fn streams(&self) -> u64 {
        self.ask("STREAM.NAMES")["total"].as_u64().unwrap()
    }

    /// Its name in its cluster.
    pub fn name(&self) -> String {
        format!("n{}", self.file.trim_end_matches(".conf"))
    }
}
