//! The cases. Each takes some steps to their end, checks the result, and drops all that it made.

mod c_api;
mod circuits;
mod exchanges;
mod hazmat;
mod key_files;
mod public_keys;
mod refusals;
mod sealed;
mod stored_keys;
mod tls;

use std::str::FromStr;

use latkex::hazmat::Backend;
use latkex::hpke::{Aead, Context, Kdf};
use latkex::keys::{self, ParameterSet};
use latkex::{Kem, Parameters};
use latkex_onion::{Handshake, v2};

use crate::Session;

/// Sizes that no listed scheme has, and a truncated public key.
const CUSTOM_FRODO: &str = "frodo:n=104,logq=15,bits=2,nbar=9,mbar=7,truncate=2,table=1206/919/406/104/15/1";
const STANDARD_HYBRIDS: [&str; 3] = ["X25519MLKEM768", "SecP256r1MLKEM768", "SecP384r1MLKEM1024"];

/// A scheme or a handshake, and something to do with it.
pub struct Case {
    /// What is done, and then to what: `exchange ML-KEM-768`.
    pub name: String,
    /// Does it.
    pub run: Box<dyn Fn(&mut Session) + Sync>,
    /// False for the entry points of test vectors, which make no such claim, where all is public, and for most
    /// refusals, which are only searched for what they leave.
    pub is_constant_time: bool,
    /// The bytes of a result that a step receives by value. Its place on the stack is the caller's own.
    pub result_len: usize,
}

impl Case {
    /// A case that must take constant time.
    pub fn new(kind: &str, subject: &str, run: impl Fn(&mut Session) + Sync + 'static) -> Self {
        Self { name: format!("{kind} {subject}"), run: Box::new(run), is_constant_time: true, result_len: 0 }
    }

    /// Whether it keeps a public parameter, which is the one way to pass the limit on the heap.
    pub fn caches(&self) -> bool {
        self.name.starts_with("cache ")
    }
}

/// How much of the catalogue to take.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// Every kernel and every curve, but not the larger Frodo sets or most hybrids, which only repeat them.
    Usual,
    /// Every scheme through the Rust API, and the default one through the adapters.
    Library,
    /// Every scheme through every interface.
    All,
}

impl Scope {
    /// Whether the Rust API and the provider are tried with this scheme.
    pub fn includes(self, kem: &Kem) -> bool {
        let is_usual = match kem.parameters() {
            _ if kem.hybrid().is_some() => STANDARD_HYBRIDS.contains(&kem.name()),
            Parameters::Frodo(_) => kem.name() == "frodo-recommended",
            Parameters::FrodoKem(_) => kem.name().starts_with("FrodoKEM-640"),
            _ => true,
        };
        is_usual || self != Self::Usual
    }
}

impl FromStr for Scope {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "usual" => Ok(Self::Usual),
            "all" => Ok(Self::All),
            _ => Err(format!("`{name}` is neither `usual` nor `all`")),
        }
    }
}

/// The back end in use. If `LATKEX_BACKEND` names one it must be that very one, which the check will record as run.
pub fn current_backend() -> Backend {
    if let Some(asked) = std::env::var_os("LATKEX_BACKEND") {
        assert_eq!(asked, latkex::backend(), "LATKEX_BACKEND names a back end that is not the one in use");
    }
    Backend::available().find(|backend| backend.name() == latkex::backend()).expect("the one in use is available")
}

/// The cases, on `backend`. The calls that take no back end, such as the C API's, follow `LATKEX_BACKEND`.
pub fn cases(backend: Backend, scope: Scope) -> Vec<Case> {
    let mut cases = exchange_cases(backend, scope);
    cases.extend(stored_key_cases(backend, scope));
    cases.extend(key_file_cases(backend));
    cases.extend(sealed_cases(backend));
    cases.extend(circuit_cases(backend));
    cases.extend(hazmat::cases(backend));
    cases.extend(adapter_cases(scope));
    cases.extend(refusals::cases(backend, scope));
    cases
}

fn named(backend: Backend, name: &str) -> Kem {
    backend.run(&Kem::by_name(name).expect("the scheme exists"))
}

fn scheme_case(backend: Backend, kind: &str, name: &str, run: fn(&Kem, &mut Session)) -> Case {
    let kem = named(backend, name);
    Case::new(kind, name, move |session| run(&kem, session))
}

fn exchange_cases(backend: Backend, scope: Scope) -> Vec<Case> {
    let case = |kind: &str, name: &str, run: fn(&Kem, &mut Session)| scheme_case(backend, kind, name, run);
    let listed = Kem::all().filter(|kem| scope.includes(kem));
    let mut cases: Vec<Case> = listed.map(|kem| case("exchange", kem.name(), exchanges::whole)).collect();
    for kem in Kem::all().filter(|kem| scope != Scope::Library && scope.includes(kem)) {
        cases.push(Case { is_constant_time: false, ..case("public key", kem.name(), public_keys::parse_and_write) });
    }
    cases.push(case("exchange", CUSTOM_FRODO, exchanges::whole));
    cases.extend(STANDARD_HYBRIDS.map(|name| case("classical", name, exchanges::classical_half)));
    cases.push(case("parsed", "X25519MLKEM768", exchanges::parsed_key));
    for name in ["newhope2015", "x25519_newhope2016", "frodo-recommended"] {
        cases.push(case("cache", name, exchanges::cached_parameter));
    }
    cases
}

fn stored_key_cases(backend: Backend, scope: Scope) -> Vec<Case> {
    let reusable = Kem::all().filter(|kem| kem.is_reusable() && scope.includes(kem));
    let import = |kem: Kem| Case::new("import", kem.clone().name(), move |session| stored_keys::import(&kem, session));
    let mut cases: Vec<Case> = reusable.map(|kem| import(backend.run(&kem))).collect();
    macro_rules! typed {
        ($run:ident: $($set:ident),+) => {$(
            let kem = keys::$set::kem();
            if scope.includes(&kem) {
                let run = move |session: &mut Session| stored_keys::$run::<keys::$set>(backend, session);
                let result_len = if stringify!($run) == "traits" { kem.ciphertext_len() } else { 0 };
                cases.push(Case { result_len, ..Case::new(stringify!($run), kem.name(), run) });
            }
        )+};
    }
    typed!(typed_import: MlKem768);
    typed!(seed: XWing, MlKem512, MlKem768, MlKem1024, FrodoKem640Aes);
    typed!(encrypt: Ees443ep1, Ees743ep1);
    typed!(traits: XWing, MlKem768, FrodoKem640Aes, FrodoKem1344Aes);
    cases
}

/// Each way of framing a key. What is inside is the business of the cases above.
fn key_file_cases(backend: Backend) -> [Case; 5] {
    let case = |kind: &str, name: &str, run: fn(&Kem, &mut Session)| scheme_case(backend, kind, name, run);
    [
        case("file", "X-Wing", key_files::seed),
        case("file", "ML-KEM-512", key_files::seed),
        case("file", "ees443ep1", key_files::expanded),
        case("expanded file", "ML-KEM-512", key_files::expanded),
        case("double file", "ML-KEM-768", key_files::both),
    ]
}

/// Each KDF and each AEAD. The KEMs are the business of the cases above.
fn sealed_cases(backend: Backend) -> [Case; 3] {
    let suites = [
        ("X-Wing", Kdf::HkdfSha256, Aead::ChaCha20Poly1305),
        ("ML-KEM-512", Kdf::HkdfSha384, Aead::Aes128Gcm),
        ("ML-KEM-512", Kdf::HkdfSha512, Aead::Aes256Gcm),
    ];
    suites.map(|(name, kdf, aead)| {
        let (kem, context) = (named(backend, name), Context { info: b"info", aad: b"aad", kdf, aead });
        Case::new("sealed", &format!("{name} {aead}"), move |session| sealed::seal_and_open(&kem, &context, session))
    })
}

fn circuit_cases(backend: Backend) -> impl Iterator<Item = Case> {
    let two_kems = Handshake::by_name("ML-KEM-512+newhope2016").expect("the handshake exists");
    let first_version = Handshake::all_in_tor().chain([two_kems]).map(move |handshake| {
        let handshake = match handshake.kems() {
            [] => handshake,
            kems => Handshake::hybrid(kems.iter().map(|kem| backend.run(kem))).expect("the KEMs are the same"),
        };
        Case::new("circuit", handshake.clone().name(), move |session| circuits::handshakes(&handshake, session))
    });
    // The versions share all that touches a KEM, so one KEM is enough here.
    let kem = backend.run(&Kem::by_name("ML-KEM-768").expect("the scheme exists"));
    let second = v2::Handshake::hybrid([kem]).expect("the KEM is fit");
    let run_second = move |session: &mut Session| circuits::handshakes_with_messages(&second, session);
    first_version.chain([Case::new("circuit", "v2 mlkem768", run_second)])
}

fn adapter_cases(scope: Scope) -> Vec<Case> {
    let mut cases = Vec::new();
    for kem in Kem::all().filter(|kem| scope == Scope::All || *kem == Kem::default()) {
        let (name, for_c) = (kem.to_string(), kem.clone());
        cases.push(Case::new("C", &name, move |session| c_api::exchange(&for_c, session)));
        cases.extend(tls::case(kem));
    }
    for name in ["X-Wing", "ML-KEM-768"] {
        let kem = Kem::by_name(name).expect("the scheme exists");
        cases.push(Case::new("C key", name, move |session| c_api::stored_key(&kem, session)));
    }
    let handshake = Handshake::by_name("mlkem768").expect("the handshake exists");
    cases.push(Case::new("C", "circuit mlkem768", move |session| c_api::circuit(&handshake, session)));
    let second = v2::Handshake::by_name("mlkem768").expect("the handshake exists");
    cases.push(Case::new("C", "circuit v2 mlkem768", move |session| c_api::circuit_with_messages(&second, session)));
    cases
}
