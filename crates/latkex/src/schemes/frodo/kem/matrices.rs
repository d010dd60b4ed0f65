//! FrodoKEM's matrices from bytes, and back: Gen, SampleMatrix, Pack, Unpack, Encode and Decode.

use super::parameters::{FrodoKem, GenA, NBAR, SEED_A_LEN};
use crate::schemes::frodo::noise;
use latkex_kernels::Backend;
use latkex_kernels::frodo::{Matrix, PublicMatrix};
use latkex_kernels::keccak::Tandem;
use latkex_kernels::pack::BitOrder::{HighFirst, LowFirst};
use latkex_kernels::secret::{Choice, SecretVec};

/// Rows and columns.
type Shape = (usize, usize);

impl FrodoKem {
    /// A ← Gen(seedA). Its entries are made as they are used.
    pub(super) fn a<'a>(&self, seed_a: &'a [u8; SEED_A_LEN]) -> PublicMatrix<'a> {
        match self.gen_a {
            GenA::Aes128 => PublicMatrix::Aes(seed_a),
            GenA::Shake128 => PublicMatrix::Shake(seed_a),
        }
    }

    /// SampleMatrix, from the next bytes of r. Meanwhile r's hash absorbs `message`.
    pub(super) fn sample_matrix(&self, backend: Backend, r: &mut Tandem, shape: Shape, message: &[u8]) -> Matrix {
        let mut uniform = Matrix::zeroed(shape.0, shape.1);
        r.read(uniform.bytes_mut(), message);
        noise::from_uniform(backend, &self.lwe, uniform)
    }

    /// Pack(`product` + SampleMatrix), for B or B′, into `packed` from `start` on.
    ///
    /// It goes n entries at a time. Meanwhile r's hash absorbs `received`, or else `packed` as far as it is written.
    pub(super) fn add_noise_and_pack(
        &self,
        backend: Backend,
        r: &mut Tandem,
        product: &Matrix,
        (packed, start): (&mut [u8], usize),
        received: Option<&[u8]>,
    ) {
        let n = self.lwe.n;
        let packed_len = self.c1_len() / NBAR;
        for piece in 0..NBAR {
            let (written, unwritten) = packed.split_at_mut(start + piece * packed_len);
            let mut sum = self.sample_matrix(backend, r, (1, n), received.unwrap_or(written));
            sum.add_entries(&product.entries()[piece * n..][..n]);
            self.pack(backend, &sum, &mut unwritten[..packed_len]);
        }
    }

    /// Whether the sampler could have given every entry, modulo q.
    pub(super) fn could_be_noise(&self, backend: Backend, matrix: &Matrix) -> Choice {
        let largest = self.lwe.table().len() - 1;
        !Choice::from_u8_nz(matrix.exceeds(backend, self.lwe.log_q, largest as i16))
    }

    pub(super) fn pack(&self, backend: Backend, matrix: &Matrix, bytes: &mut [u8]) {
        matrix.pack(backend, HighFirst, self.lwe.log_q, bytes);
    }

    pub(super) fn unpack(&self, backend: Backend, shape: Shape, bytes: &[u8]) -> Matrix {
        Matrix::unpack(backend, HighFirst, self.lwe.log_q, shape, bytes)
    }

    /// Adds Encode(u), which has B bits of u at the top of each entry.
    pub(super) fn add_encoded(&self, backend: Backend, u: &[u8], sum: &mut Matrix) {
        let fields = Matrix::unpack(backend, LowFirst, self.lwe.bits, (NBAR, NBAR), u);
        sum.add(backend, 1 << (self.lwe.log_q - self.lwe.bits), &fields);
    }

    /// Decode(M): each entry, rounded to its top B bits.
    pub(super) fn decode(&self, backend: Backend, m: Matrix) -> SecretVec {
        let dropped_bits = self.lwe.log_q - self.lwe.bits;
        let fields = m.quantized(backend, 1 << (dropped_bits - 1), dropped_bits);
        let mut u = SecretVec::zeroed(self.secret_len());
        fields.pack(backend, LowFirst, self.lwe.bits, &mut u);
        u
    }
}
