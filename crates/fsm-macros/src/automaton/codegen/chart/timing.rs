//! Writes the methods through which timers are armed and expire.

use proc_macro2::TokenStream;
use quote::quote;

use super::Chart;
use crate::automaton::codegen::step::read_only_fields;
use crate::automaton::private;
use crate::automaton::syntax::pattern;

impl Chart<'_> {
    /// `armed_timers` and `expired_timer`.
    pub(super) fn timer_methods(&self) -> TokenStream {
        if self.timers.all.is_empty() && self.timers.lifted.is_empty() {
            return TokenStream::new();
        }
        let (core, this, [state, sink, event, id]) = (
            &self.declaration.core,
            &self.declaration.this,
            ["state", "sink", "event", "id"].map(private),
        );
        let armed = self.timers.all.iter().enumerate().map(|(index, timer)| {
            let mut fields = read_only_fields(&timer.fields);
            fields.extend(timer.spent.iter().map(|spent| pattern::field(spent, quote!(false))));
            let (owner, pattern, duration, expiry) = (timer.state, self.layout.active(timer.state, &fields), &timer.delay.value, &timer.event);
            let tests = self.state_tests(&quote!(#duration), None);
            quote!(#tests if let #pattern = *#state { #core::Sink::emit(#sink, #core::Timer::new(#index, #owner, #duration, #expiry)); })
        });
        let inside = self
            .timers
            .lifted
            .iter()
            .map(|&(holder, _)| self.timers_inside(holder));
        let (events, ids) = (
            self.timers.all.iter().map(|timer| &timer.event),
            0..self.timers.all.len(),
        );
        let lifted = self.timers.lifted.iter().map(|(holder, event)| {
            let outer = self.lifted_id(*holder);
            quote!(#event(#id) => ::core::option::Option::Some(#outer),)
        });
        quote! {
            fn armed_timers<'__e>(&#this, #state: &Self::State, #sink: &mut impl #core::Sink<#core::Timer<Self::Event<'__e>>>) {
                #(#armed)*
                #(#inside)*
            }

            fn expired_timer(&self, #event: &Self::Event<'_>) -> ::core::option::Option<::core::primitive::usize> {
                match *#event {
                    #(#events => ::core::option::Option::Some(#ids),)*
                    #(#lifted)*
                    _ => ::core::option::Option::None,
                }
            }
        }
    }

    /// `Statechart::expire`.
    pub(super) fn expire(&self) -> Option<TokenStream> {
        let (core, [state, event, slot]) = (
            &self.declaration.core,
            ["state", "event", "slot"].map(private),
        );
        let arms = self.timers.all.iter().map(|timer| {
            let fields: Vec<_> = timer.spent.iter().map(|spent| pattern::field(spent, quote!(ref mut #slot))).collect();
            let (pattern, expiry) = (self.layout.active(timer.state, &fields), &timer.event);
            let (is_armed, spend) = timer.spent.as_ref().map(|_| (quote!(if !*#slot), quote!(*#slot = true;))).unzip();
            let stale = timer.owns_event.then(|| quote!((_, &#expiry) => #core::__macro::Expiry::Stale,));
            quote!((&mut #pattern, &#expiry) #is_armed => { #spend #core::__macro::Expiry::Due } #stale)
        });
        (!self.timers.all.is_empty()).then(|| quote! {
            #[inline]
            fn expire(#state: &mut Self::State, #event: &Self::Event<'_>) -> #core::__macro::Expiry {
                match (#state, #event) {
                    #(#arms)*
                    _ => #core::__macro::Expiry::None,
                }
            }
        })
    }
}
