//! Records where libtorch is in the binary, so that it runs with no `LD_LIBRARY_PATH`.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var_os("CARGO_FEATURE_WHEEL").is_some() {
        // pip puts the binary in bin/, and torch under whichever Python it is.
        for (lib, minor) in ["lib", "lib64"].into_iter().flat_map(|lib| (10..=14).map(move |minor| (lib, minor))) {
            println!("cargo::rustc-link-arg=-Wl,-rpath,$ORIGIN/../{lib}/python3.{minor}/site-packages/torch/lib");
        }
        return;
    }
    let linked = std::env::var("DEP_TCH_LIBTORCH_LIB").expect("torch-sys names its library folder");
    // Resolve the checkout's link, so that the binary outlives the checkout.
    let folder = std::fs::canonicalize(&linked)
        .unwrap_or_else(|cause| panic!("no libtorch at {linked} ({cause}): run scripts/setup.sh"));
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", folder.display());
}
