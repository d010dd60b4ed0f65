//! Constant-time arithmetic behind latkex.
