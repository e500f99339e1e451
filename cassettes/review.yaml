version: 1
metadata:
  format: 1
  models:
  - ibm-granite/granite-4.0-350m:Q8_0
interactions:
- request:
    method: POST
    uri: http://127.0.0.1/v1/chat/completions
    body: |-
      {
        "model": "granite",
        "stream": false,
        "messages": [{"content": "Refund $900 for order 7.", "role": "user"}],
        "max_completion_tokens": 100,
        "temperature": 0.0,
        "tools": [
          {
            "type": "function",
            "function": {
              "name": "refund",
              "description": "Refund an amount in dollars for an order.",
              "parameters": {
                "properties": {"order": {"type": "integer"}, "amount": {"type": "integer"}},
                "required": ["order", "amount"],
                "type": "object"
              }
            }
          }
        ]
      }
    headers:
      content-type:
      - application/json
  response:
    status:
      code: 200
      message: OK
    headers:
      content-type:
      - application/json; charset=utf-8
    body:
      layout: compact
      string: |-
        {
          "choices": [
            {
              "finish_reason": "tool_calls",
              "index": 0,
              "message": {
                "role": "assistant",
                "content": "",
                "tool_calls": [
                  {
                    "type": "function",
                    "function": {"name": "refund", "arguments": "{\"order\": 7, \"amount\": 900}"},
                    "id": "KdjNT4olUTPapX8ystz1Zs6k140mx7L0"
                  }
                ]
              }
            }
          ],
          "created": 1798195426,
          "model": "ibm-granite/granite-4.0-350m:Q8_0",
          "system_fingerprint": "b1-3c585b3",
          "object": "chat.completion",
          "usage": {
            "completion_tokens": 25,
            "prompt_tokens": 203,
            "total_tokens": 228,
            "prompt_tokens_details": {"cached_tokens": 57}
          },
          "id": "chatcmpl-uQQoEBgWXp58jtlru1qRKzGEb9oWSQBJ",
          "timings": {
            "cache_n": 57,
            "prompt_n": 146,
            "prompt_ms": 2985.967,
            "prompt_per_token_ms": 20.45182876712329,
            "prompt_per_second": 48.89538296973811,
            "predicted_n": 25,
            "predicted_ms": 4341.697,
            "predicted_per_token_ms": 173.66788,
            "predicted_per_second": 5.758117160179534
          }
        }
- request:
    method: POST
    uri: http://127.0.0.1/v1/chat/completions
    body: |-
      {
        "model": "granite",
        "stream": false,
        "messages": [
          {"content": "Refund $900 for order 7.", "role": "user"},
          {
            "content": null,
            "role": "assistant",
            "tool_calls": [
              {
                "type": "function",
                "id": "KdjNT4olUTPapX8ystz1Zs6k140mx7L0",
                "function": {"name": "refund", "arguments": "{\"order\": 7, \"amount\": 900}"}
              }
            ]
          },
          {
            "content": "Refunded $900 for order 7.",
            "role": "tool",
            "tool_call_id": "KdjNT4olUTPapX8ystz1Zs6k140mx7L0"
          }
        ],
        "max_completion_tokens": 100,
        "temperature": 0.0,
        "tools": [
          {
            "type": "function",
            "function": {
              "name": "refund",
              "description": "Refund an amount in dollars for an order.",
              "parameters": {
                "properties": {"order": {"type": "integer"}, "amount": {"type": "integer"}},
                "required": ["order", "amount"],
                "type": "object"
              }
            }
          }
        ]
      }
    headers:
      content-type:
      - application/json
  response:
    status:
      code: 200
      message: OK
    headers:
      content-type:
      - application/json; charset=utf-8
    body:
      layout: compact
      string: |-
        {
          "choices": [
            {
              "finish_reason": "stop",
              "index": 0,
              "message": {"role": "assistant", "content": "The refund for order 7 has been processed successfully."}
            }
          ],
          "created": 1798195433,
          "model": "ibm-granite/granite-4.0-350m:Q8_0",
          "system_fingerprint": "b1-3c585b3",
          "object": "chat.completion",
          "usage": {
            "completion_tokens": 12,
            "prompt_tokens": 250,
            "total_tokens": 262,
            "prompt_tokens_details": {"cached_tokens": 227}
          },
          "id": "chatcmpl-p9b2JujexKyoo880YmQDM7olM1YXxr4A",
          "timings": {
            "cache_n": 227,
            "prompt_n": 23,
            "prompt_ms": 3958.468,
            "prompt_per_token_ms": 172.10730434782607,
            "prompt_per_second": 5.8103286422929274,
            "predicted_n": 12,
            "predicted_ms": 3584.199,
            "predicted_per_token_ms": 298.68325,
            "predicted_per_second": 3.3480283879327013
          }
        }
