//! Internal to tsuya. The macros that `tsuya-lanes` exports.

use proc_macro::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, FnArg, ItemFn, parse_macro_input, parse_quote};

/// As many as `Lanes::call` takes.
const ARGUMENTS: usize = 8;

/// Compiles a function with the instructions of its first argument, which is of a type that implements `Lanes`.
#[proc_macro_attribute]
pub fn simd(_: TokenStream, item: TokenStream) -> TokenStream {
    let mut function = parse_macro_input!(item as ItemFn);
    let (mut names, mut patterns) = (Vec::new(), Vec::new());
    for argument in &mut function.sig.inputs {
        if let FnArg::Typed(argument) = argument {
            let name = format_ident!("argument_{}", names.len());
            patterns.push(std::mem::replace(&mut argument.pat, parse_quote!(#name)));
            names.push(name);
        }
    }
    if !(1..=ARGUMENTS).contains(&names.len()) {
        let message = format!("`#[simd]` takes from 1 to {ARGUMENTS} arguments");
        return syn::Error::new_spanned(&function.sig, message).into_compile_error().into();
    }
    let (body, output, spare) = (&function.block, &function.sig.output, vec![quote!(()); ARGUMENTS - names.len()]);
    function.block = parse_quote!({
        tsuya_lanes::Lanes::call(#(#names,)* #(#spare,)* #[inline(always)] |#(#patterns,)* #(#spare,)*| #output #body)
    });
    quote!(#function).into()
}

/// For a struct with named fields that all implement `Pack<L>`.
#[proc_macro_derive(Pack)]
pub fn pack(item: TokenStream) -> TokenStream {
    let DeriveInput { ident, generics, data, .. } = parse_macro_input!(item as DeriveInput);
    let Data::Struct(data) = data else {
        return syn::Error::new_spanned(ident, "only a struct is a `Pack`").into_compile_error().into();
    };
    let (fields, (parameters, arguments, _)) = (Vec::from_iter(data.fields.members()), generics.split_for_impl());
    quote! {
        impl #parameters tsuya_lanes::Pack<L> for #ident #arguments {
            #[inline(always)]
            fn select(mask: tsuya_lanes::Mask<L>, chosen: Self, other: Self) -> Self {
                Self { #(#fields: tsuya_lanes::Pack::select(mask, chosen.#fields, other.#fields)),* }
            }

            #[inline(always)]
            fn for_words(&mut self, visit: &mut impl FnMut(&mut tsuya_lanes::Uint<L>)) {
                #(tsuya_lanes::Pack::for_words(&mut self.#fields, visit);)*
            }
        }
    }
    .into()
}
