#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    latkex_properties::sealed(bytes);
});
