//! NVRTC compiles the kernels for every supported generation of card, and the cache keeps what it made.

use std::collections::BTreeSet;
use std::fs;
use std::process::ExitCode;

use hashgrove_core::catalogue::{DRAFT_SCHEMES, Entry, SCHEMES};
use hashgrove_core::gpu::{Features, Kernel, memory_kernel, rate_kernels};
use hashgrove_core::job::Job;
use hashgrove_core::primitive::{keccak, sha256};
use hashgrove_core::slh_dsa::jobs::Sign;
use hashgrove_cuda::{KernelCache, Nvrtc, source};
use hashgrove_runtime::KernelFolder;
use hashgrove_tests::field::Checks;
use hashgrove_tests::sample::{describe, includes, is_wide};
use hashgrove_tests::trial::{self, Missing, trial};
use hashgrove_tests::{knob_cover, like_a_card, trials};

const ARCHITECTURES: [u32; 5] = [75, 86, 89, 90, 120];

fn main() -> ExitCode {
    eprintln!("{}", describe());
    let mut tests = trials![
        the_sample_has_every_kernel_file,
        a_corrupt_cache_entry_is_rebuilt,
        a_compile_error_is_reported,
        spills_are_counted,
        the_callers_stack_may_be_small,
        no_operand_has_a_modifier_that_12_0_refuses,
    ];
    for (architecture, kernels) in sample() {
        tests.push(trial(format!("compiles_for::sm_{architecture}"), move || {
            let nvrtc = nvrtc()?;
            if !nvrtc.architectures.contains(&architecture) {
                return Err(Missing::Tool(format!(
                    "NVRTC {} does not know sm_{architecture}",
                    nvrtc.version
                )));
            }
            for kernel in kernels {
                let code = nvrtc
                    .compile(&kernel, architecture)
                    .unwrap_or_else(|error| panic!("{error}\n{kernel:?}"));
                assert!(code.image.starts_with(b"\x7fELF") && code.spill_bytes.is_some());
            }
            Ok(())
        }));
    }
    trial::run(tests)
}

fn nvrtc() -> Result<Nvrtc, Missing> {
    Nvrtc::load().map_err(|problem| Missing::Tool(problem.to_string()))
}

/// Between the architectures, every kernel file. Every knob's every value and every height of tree come in three days' runs.
fn sample() -> Vec<(u32, Vec<Kernel>)> {
    let card = &like_a_card(Features::CUDA);
    let cover = knob_cover::all(card).flat_map(|configuration| configuration.plans);
    let tall = SCHEMES[..6]
        .iter()
        .step_by(2)
        .map(|scheme| Sign(scheme).plan(1, &Sign(scheme).default_settings(1 << 20, card)));
    let mut kernels = knob_cover::other_kernels(card);
    kernels.extend(Checks::kernels(card));
    let draft = knob_cover::default_plans(Entry::Signature(&DRAFT_SCHEMES[1]), 1 << 20, card);
    for plan in cover.chain(tall).chain(draft) {
        kernels.extend(plan.kernels().into_iter().cloned());
    }
    // A kernel is kept if it is the first of its file, or of its family to have some constant's value.
    let mut seen = BTreeSet::new();
    kernels.retain(|kernel| {
        let family = kernel.name.split('_').take(2).collect::<Vec<_>>();
        let constants = kernel.constants.iter().copied().filter(|(name, _)| !name.ends_with("_WORDS"));
        let traits = constants.chain([(kernel.name, 0), ("THREADS", kernel.threads)]);
        traits.filter(|&own| seen.insert((family.clone(), own))).count() > 0
    });
    kernels.sort_by_key(|kernel| kernel.name);
    let (mut files, mut turns) = (BTreeSet::new(), (0..3).cycle());
    kernels.retain(|kernel| {
        files.insert(kernel.name) || is_wide() || turns.next().is_some_and(|turn| includes(turn, 3, 1))
    });

    let mut sample = ARCHITECTURES.map(|architecture| (architecture, Vec::new()));
    for (index, kernel) in kernels.into_iter().enumerate() {
        sample[index % ARCHITECTURES.len()].1.push(kernel);
    }
    sample.into()
}

fn the_sample_has_every_kernel_file() -> Result<(), Missing> {
    let files: BTreeSet<_> = source::FILES.iter().filter_map(|(path, _)| path.strip_suffix(".cu")).collect();
    assert_eq!(
        sample().iter().flat_map(|(_, kernels)| kernels).map(|kernel| kernel.name).collect::<BTreeSet<_>>(),
        files
    );
    Ok(())
}

fn no_operand_has_a_modifier_that_12_0_refuses() -> Result<(), Missing> {
    source::FILES.iter().for_each(|(path, text)| assert!(!text.contains("\"=&"), "{path}"));
    Ok(())
}

fn the_callers_stack_may_be_small() -> Result<(), Missing> {
    let (nvrtc, kernel) = (nvrtc()?, rate_kernels(&sha256::COMPRESSION, &Features::CUDA, 128).remove(0));
    let caller = std::thread::Builder::new().stack_size(32 << 10).spawn(move || nvrtc.compile(&kernel, 90));
    assert!(caller.unwrap().join().unwrap().unwrap().image.starts_with(b"\x7fELF"));
    Ok(())
}

fn a_corrupt_cache_entry_is_rebuilt() -> Result<(), Missing> {
    let folder = tempfile::tempdir().unwrap();
    let cache = KernelCache::new(nvrtc()?, 90, Some(KernelFolder::store(folder.path())));
    let code = cache.machine_code(&memory_kernel()).unwrap();
    let entry = fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path();
    let whole = fs::read(&entry).unwrap();

    let written = fs::metadata(&entry).unwrap().modified().unwrap();
    assert_eq!(cache.machine_code(&memory_kernel()).unwrap(), code);
    assert_eq!(
        fs::metadata(&entry).unwrap().modified().unwrap(),
        written,
        "an intact entry is used as it is"
    );

    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for corrupt in [&flipped[..], &whole[..whole.len() - 1], &whole[..5], &[]] {
        fs::write(&entry, corrupt).unwrap();
        assert_eq!(cache.machine_code(&memory_kernel()).unwrap(), code);
        assert_eq!(fs::read(&entry).unwrap(), whole);
    }

    let unwritable = KernelCache::new(nvrtc()?, 90, Some(KernelFolder::store(entry.join("under a file"))));
    assert_eq!(unwritable.machine_code(&memory_kernel()).unwrap(), code);
    assert_ne!(cache.machine_code(&Kernel { threads: 64, ..memory_kernel() }).unwrap(), code);
    Ok(())
}

fn spills_are_counted() -> Result<(), Missing> {
    let roomy = rate_kernels(&keccak::PERMUTATION, &Features::CUDA, 128).remove(0);
    assert_eq!(nvrtc()?.compile(&roomy, 90).unwrap().spill_bytes, Some(0));
    // The state alone is fifty words.
    let mut cramped = roomy;
    cramped.constants.push(("RESIDENT_BLOCKS", 2048 / cramped.threads));
    assert!(nvrtc()?.compile(&cramped, 90).unwrap().spill_bytes > Some(4 * (50 - 32)));
    Ok(())
}

fn a_compile_error_is_reported() -> Result<(), Missing> {
    let without_constants = Kernel { name: "slh_dsa/wots_leaves", ..memory_kernel() };
    let error = nvrtc()?.compile(&without_constants, 90).unwrap_err().to_string();
    assert!(error.contains("wots_leaves") && error.contains("NODE_WORDS"), "{error}");
    Ok(())
}
