"""Takes xgrammar through objects, methods, containers, tensors and errors, in a few seconds."""

import json

import torch
import xgrammar

VOCABULARY = ["</s>", "{", "}", '"', "a", "b", ":", " ", "1", "é"]
SCHEMA = {"type": "object", "properties": {"a": {"type": "integer"}}, "required": ["a"]}


def allowed_tokens(matcher):
    bitmask = xgrammar.allocate_token_bitmask(1, len(VOCABULARY))
    matcher.fill_next_token_bitmask(bitmask)
    logits = torch.zeros(1, len(VOCABULARY))
    xgrammar.apply_token_bitmask_inplace(logits, bitmask)
    return {token for token, logit in zip(VOCABULARY, logits[0]) if logit == 0}


def error_of(call, *arguments):
    try:
        call(*arguments)
    except Exception as error:
        return error
    return None


tokenizer = xgrammar.TokenizerInfo(VOCABULARY, stop_token_ids=[0])
assert tokenizer.decoded_vocab == [token.encode() for token in VOCABULARY]
compiled = xgrammar.GrammarCompiler(tokenizer).compile_json_schema(json.dumps(SCHEMA))
restored = xgrammar.CompiledGrammar.deserialize_json(compiled.serialize_json(), tokenizer)

matcher = xgrammar.GrammarMatcher(restored)
assert allowed_tokens(matcher) == {"{"}
assert all(matcher.accept_token(VOCABULARY.index(token)) for token in '{"a":1')
assert allowed_tokens(matcher) == {"1", " ", "}"}
assert not matcher.accept_token(VOCABULARY.index("b"))
matcher.rollback(1)
assert allowed_tokens(matcher) == {"1", " "}
assert matcher.accept_string("1}") and matcher.accept_token(0) and matcher.is_terminated()

assert isinstance(error_of(xgrammar.Grammar.from_ebnf, "root ::= absent"), RuntimeError)
assert isinstance(error_of(xgrammar.Grammar.deserialize_json, "{"), xgrammar.InvalidJSONError)
