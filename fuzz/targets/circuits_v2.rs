#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    latkex_properties::circuits_v2(bytes);
});
