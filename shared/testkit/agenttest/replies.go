package agenttest

import "maps"

// answer is what the model says, before any protocol's framing.
type answer struct {
	id    string
	model string
	text  string
	call  *toolCall

	reasoning int
}

// reply is an answer in both of a protocol's forms.
type reply struct {
	whole  object
	events []any
	cut    []any // the events of a stream that breaks off
}

func (a answer) in(p Protocol) reply {
	switch p {
	case Messages:
		return a.messages()
	case Responses:
		return a.responses()
	case ChatCompletions:
		return a.chat()
	default:
		return a.gemini()
	}
}

func with(base, changes object) object {
	merged := object{}
	maps.Copy(merged, base)
	maps.Copy(merged, changes)
	return merged
}

func (a answer) messages() reply {
	block := object{"type": "text", "text": a.text}
	opening, delta, stop := with(block, object{"text": ""}), object{"type": "text_delta", "text": a.text}, "end_turn"
	if a.call != nil {
		block = object{"type": "tool_use", "id": "toolu_" + a.id, "name": a.call.name, "input": a.call.args}
		opening, stop = with(block, object{"input": object{}}), "tool_use"
		delta = object{"type": "input_json_delta", "partial_json": a.call.arguments()}
	}
	input := object{
		"input_tokens": InputTokens, "cache_read_input_tokens": CachedTokens, "cache_creation_input_tokens": 0,
	}
	output := object{"output_tokens": OutputTokens, "output_tokens_details": object{"thinking_tokens": a.reasoning}}
	whole := object{
		"id": "msg_" + a.id, "type": "message", "role": "assistant", "model": a.model,
		"content": []any{block}, "stop_reason": stop, "usage": with(input, output),
	}
	head := with(whole, object{"content": []any{}, "stop_reason": nil, "usage": with(input, object{"output_tokens": 1})})
	events := []any{
		object{"type": "message_start", "message": head},
		object{"type": "content_block_start", "index": 0, "content_block": opening},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": output},
		object{"type": "message_stop"},
	}
	return reply{whole, events, events[:3]}
}

func (a answer) responses() reply {
	item := object{"id": "item_" + a.id, "status": "completed"}
	switch {
	case a.call == nil:
		content := object{"type": "output_text", "text": a.text, "annotations": []any{}}
		item = with(item, object{"type": "message", "role": "assistant", "content": []any{content}})
	case a.call.code != "":
		item = with(item,
			object{"type": "custom_tool_call", "call_id": "call_" + a.id, "name": a.call.name, "input": a.call.code})
	default:
		item = with(item, object{
			"type": "function_call", "call_id": "call_" + a.id, "name": a.call.name, "arguments": a.call.arguments(),
		})
	}
	head := object{"id": "resp_" +
		a.id, "object": "response", "created_at": 1, "model": a.model, "status": "in_progress", "output": []any{}}
	whole := with(head, object{"status": "completed", "output": []any{item}, "usage": object{
		"input_tokens": InputTokens + CachedTokens, "input_tokens_details": object{"cached_tokens": CachedTokens},
		"output_tokens": OutputTokens, "output_tokens_details": object{"reasoning_tokens": a.reasoning},
		"total_tokens": InputTokens + CachedTokens + OutputTokens,
	}})
	events := []any{
		object{"type": "response.created", "response": head},
		object{"type": "response.output_item.added", "output_index": 0, "item": item},
	}
	if a.call == nil {
		events = append(events,
			object{
				"type": "response.output_text.delta", "output_index": 0, "content_index": 0, "item_id": item["id"],
				"delta": a.text,
			})
	}
	events = append(events,
		object{"type": "response.output_item.done", "output_index": 0, "item": item},
		object{"type": "response.completed", "response": whole},
	)
	return reply{whole, events, events[:len(events)-2]}
}

func (a answer) chat() reply {
	message, stop := object{"role": "assistant", "content": a.text}, "stop"
	if a.call != nil {
		function := object{"name": a.call.name, "arguments": a.call.arguments()}
		calls := []any{object{"index": 0, "id": "call_" + a.id, "type": "function", "function": function}}
		message, stop = object{"role": "assistant", "tool_calls": calls}, "tool_calls"
	}
	usage := object{
		"prompt_tokens": InputTokens + CachedTokens, "prompt_tokens_details": object{"cached_tokens": CachedTokens},
		"completion_tokens": OutputTokens, "completion_tokens_details": object{"reasoning_tokens": a.reasoning},
		"total_tokens": InputTokens + CachedTokens + OutputTokens,
	}
	chunk := object{"id": "chatcmpl-" + a.id, "object": "chat.completion.chunk", "created": 1, "model": a.model}
	whole := with(chunk, object{
		"object": "chat.completion", "usage": usage,
		"choices": []any{object{"index": 0, "message": message, "finish_reason": stop}},
	})
	events := []any{
		with(chunk, object{"choices": []any{object{"index": 0, "delta": message}}}),
		with(chunk, object{"choices": []any{object{"index": 0, "delta": object{}, "finish_reason": stop}}}),
		with(chunk, object{"choices": []any{}, "usage": usage}),
		"[DONE]",
	}
	return reply{whole, events, events[:1]}
}

func (a answer) gemini() reply {
	part := object{"text": a.text}
	if a.call != nil {
		part = object{"functionCall": object{"name": a.call.name, "args": a.call.args}}
	}
	candidate := object{"index": 0, "content": object{"role": "model", "parts": []any{part}}}
	unfinished := object{"responseId": a.id, "modelVersion": a.model, "candidates": []any{candidate}}
	whole := with(unfinished, object{
		"candidates": []any{with(candidate, object{"finishReason": "STOP"})},
		"usageMetadata": object{
			"promptTokenCount": InputTokens + CachedTokens, "cachedContentTokenCount": CachedTokens,
			"candidatesTokenCount": OutputTokens - a.reasoning, "thoughtsTokenCount": a.reasoning,
			"totalTokenCount": InputTokens + CachedTokens + OutputTokens,
		},
	})
	return reply{whole, []any{whole}, []any{unfinished}}
}
