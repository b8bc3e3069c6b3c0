//! Edwards lanes in extended coordinates, a pack at a time. The law is complete, so there are no
//! exceptions to sort out, and no inversion before the sums are read.

use std::hint::select_unpredictable;

use super::edwards_formulas::{Edwards, Extended, Niels};
use super::lanes::Projective;
use super::packed::{PackOf, Packed, for_each_pack, strides};
use super::{Addend, Curve, Group, Lanes};
use crate::engine::arch::ops::{self, Op};
use crate::engine::arch::valgrind::declassify;
use crate::engine::collect::MapVec;
use crate::engine::field::pack::{Job, Packer, splat};
use crate::engine::field::{PrimeField, Ring, Secrecy, divide_all};

pub fn new<F: PrimeField>(curve: Edwards<F>, count: usize) -> Box<dyn Lanes<Niels<F>>> {
    if count < curve.costs().fewest_lanes() {
        return Box::new(Projective::new(curve, count));
    }
    packed(curve, count, Secrecy::Public)
}

pub fn packed<F: PrimeField>(
    curve: Edwards<F>,
    count: usize,
    secrecy: Secrecy,
) -> Box<dyn Lanes<Niels<F>>> {
    struct New<F>(Edwards<F>, usize, Secrecy);

    impl<F: PrimeField> Job<F> for New<F> {
        type Output = Box<dyn Lanes<Niels<F>>>;

        fn run<P: Packer<F>>(self, packer: P) -> Self::Output {
            let Self(curve, count, secrecy) = self;
            let sums = Packed::new(packer, count, [F::ZERO, F::ONE, F::ONE, F::ZERO], secrecy);
            Box::new(Packs { curve, packer, sums })
        }
    }

    F::with_packer(New(curve, count, secrecy))
}

struct Packs<F, P: Packer<F>> {
    curve: Edwards<F>,
    packer: P,
    /// X, Y, Z and T.
    sums: Packed<F, P, 4>,
}

impl<F: PrimeField, P: Packer<F>> Packs<F, P> {
    /// ±Q for each of a pack's addends.
    #[inline(always)]
    fn load(packer: P, addends: PackOf<Niels<F>>) -> Niels<P::Pack> {
        let half_sum = |i: usize, swap: bool| {
            let Addend { point, negate, .. } = *addends[i];
            select_unpredictable(negate != swap, &point.difference, &point.sum)
        };
        let dxy = packer.load(|i| &addends[i].point.dxy);
        Niels {
            sum: packer.load(|i| half_sum(i, false)),
            difference: packer.load(|i| half_sum(i, true)),
            dxy: packer.select(|i| addends[i].negate, -dxy, dxy),
        }
    }

    /// Puts points into empty lanes. Cost: 1M each.
    fn start(&mut self, addends: &[Addend<Niels<F>>]) {
        let Self { curve, packer, sums } = self;
        let (one, inverse_d) = (splat(*packer, &F::ONE), splat(*packer, &curve.inverse_d));
        sums.open(addends);
        packer.run(
            #[inline(always)]
            || {
                for_each_pack(
                    addends,
                    P::WIDTH,
                    #[inline(always)]
                    |i, addends| {
                        let (q, [x, y, z, t]) = (Self::load(*packer, addends), sums.pack(i));
                        (*x, *y) = ((q.sum - q.difference).tidy(), (q.sum + q.difference).tidy());
                        (*z, *t) = (one, q.dxy * inverse_d);
                    },
                );
            },
        );
        sums.close();
        addends.iter().for_each(|addend| sums.roster.set_occupied(addend.lane, true));
    }

    fn advance(&mut self, addends: &[Addend<Niels<F>>]) {
        ops::count(Op::PointAdd, addends.len());
        let Self { packer, sums, .. } = self;
        sums.open(addends);
        packer.run(
            #[inline(always)]
            || {
                for_each_pack(
                    addends,
                    P::WIDTH,
                    #[inline(always)]
                    |i, addends| {
                        Extended::advance(sums.pack(i).each_mut(), &Self::load(*packer, addends));
                    },
                );
            },
        );
        sums.close();
    }
}

impl<F: PrimeField, P: Packer<F>> Lanes<Niels<F>> for Packs<F, P> {
    fn add(&mut self, addends: &[Addend<Niels<F>>]) {
        for addends in strides(addends) {
            let [firsts, others] = self.sums.roster.sort_out(addends);
            if !firsts.is_empty() {
                self.start(&firsts);
            }
            self.advance(&others);
        }
    }

    fn double(&mut self, times: usize) {
        if times == 0 {
            return;
        }
        let Self { packer, sums, .. } = self;
        for lanes in strides(&sums.roster.occupied()) {
            ops::count(Op::PointDouble, times * lanes.len());
            sums.open_lanes(lanes);
            packer.run(
                #[inline(always)]
                || {
                    for i in 0..lanes.len().div_ceil(P::WIDTH) {
                        Extended::double(sums.pack(i).each_mut(), times);
                    }
                },
            );
            sums.close();
        }
    }

    fn frobenius(&mut self, _: usize) {}

    fn sums(&mut self) -> Vec<Niels<F>> {
        let (packer, secrecy, packs) = (self.packer, self.sums.secrecy, self.sums.all());
        let [half, two_d] = [self.curve.half, self.curve.d.double()].map(|x| splat(packer, &x));
        let mut scales = packs.map_vec(|[_, _, z, _]| [half, *z]);
        assert!(divide_all(packer, &mut scales, secrecy), "Z is never zero on a complete curve");
        let mut points = vec![self.curve.identity(); packs.len() * P::WIDTH];
        packer.run(
            #[inline(always)]
            || {
                let places = points.chunks_exact_mut(P::WIDTH);
                for ((&[x, y, _, t], &[w, _]), points) in packs.iter().zip(&scales).zip(places) {
                    let [sum, difference, dxy] =
                        declassify([(y + x).trim() * w, (y - x) * w, two_d * t * w]);
                    packer.store(sum, |i, sum| points[i].sum = sum);
                    packer.store(difference, |i, difference| points[i].difference = difference);
                    packer.store(dxy, |i, dxy| points[i].dxy = dxy);
                }
            },
        );
        secrecy.discard(&mut scales);
        self.sums.roster.with_empty_lanes_as(self.curve.identity(), points)
    }

    fn clear(&mut self) {
        self.sums.roster.clear();
    }
}
