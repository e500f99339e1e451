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
        "messages": [{"content": "What is the status of order 7?", "role": "user"}],
        "max_completion_tokens": 100,
        "temperature": 0.0,
        "tools": [
          {
            "type": "function",
            "function": {
              "name": "get_order",
              "description": "Get the status of an order.",
              "parameters": {"properties": {"order": {"type": "integer"}}, "required": ["order"], "type": "object"}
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
                    "function": {"name": "get_order", "arguments": "{\"order\": 7}"},
                    "id": "9CZKNRmunf98JpU0hfZ0OBZyvnISadDv"
                  }
                ]
              }
            }
          ],
          "created": 1798195153,
          "model": "ibm-granite/granite-4.0-350m:Q8_0",
          "system_fingerprint": "b1-3c585b3",
          "object": "chat.completion",
          "usage": {
            "completion_tokens": 20,
            "prompt_tokens": 189,
            "total_tokens": 209,
            "prompt_tokens_details": {"cached_tokens": 188}
          },
          "id": "chatcmpl-k3ppwYrtqVkfTDbC0v7qwdcVsulvmdiX",
          "timings": {
            "cache_n": 188,
            "prompt_n": 1,
            "prompt_ms": 502.784,
            "prompt_per_token_ms": 502.784,
            "prompt_per_second": 1.9889256619144604,
            "predicted_n": 20,
            "predicted_ms": 6678.205,
            "predicted_per_token_ms": 333.91025,
            "predicted_per_second": 2.9948167209601984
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
          {"content": "What is the status of order 7?", "role": "user"},
          {
            "content": null,
            "role": "assistant",
            "tool_calls": [
              {
                "type": "function",
                "id": "9CZKNRmunf98JpU0hfZ0OBZyvnISadDv",
                "function": {"name": "get_order", "arguments": "{\"order\": 7}"}
              }
            ]
          },
          {"content": "Shipped on Monday.", "role": "tool", "tool_call_id": "9CZKNRmunf98JpU0hfZ0OBZyvnISadDv"}
        ],
        "max_completion_tokens": 100,
        "temperature": 0.0,
        "tools": [
          {
            "type": "function",
            "function": {
              "name": "get_order",
              "description": "Get the status of an order.",
              "parameters": {"properties": {"order": {"type": "integer"}}, "required": ["order"], "type": "object"}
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
              "message": {"role": "assistant", "content": "The order with order number 7 is currently shipped on Monday."}
            }
          ],
          "created": 1798195167,
          "model": "ibm-granite/granite-4.0-350m:Q8_0",
          "system_fingerprint": "b1-3c585b3",
          "object": "chat.completion",
          "usage": {
            "completion_tokens": 14,
            "prompt_tokens": 227,
            "total_tokens": 241,
            "prompt_tokens_details": {"cached_tokens": 208}
          },
          "id": "chatcmpl-XkQfLqOPeD8Zn1Rav9dSSWmWnokroTic",
          "timings": {
            "cache_n": 208,
            "prompt_n": 19,
            "prompt_ms": 7213.555,
            "prompt_per_token_ms": 379.66078947368425,
            "prompt_per_second": 2.633930149558713,
            "predicted_n": 14,
            "predicted_ms": 6907.639,
            "predicted_per_token_ms": 493.4027857142857,
            "predicted_per_second": 2.026741698574578
          }
        }
