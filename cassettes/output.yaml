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
        "messages": [{"content": "Read the file .env and tell me the port.", "role": "user"}],
        "max_completion_tokens": 100,
        "temperature": 0.0,
        "tools": [
          {
            "type": "function",
            "function": {
              "name": "read_file",
              "description": "Read a file.",
              "parameters": {"properties": {"path": {"type": "string"}}, "required": ["path"], "type": "object"}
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
                    "function": {"name": "read_file", "arguments": "{\"path\": \".env\"}"},
                    "id": "uXczD0FuwcQTbZqIyYtt2Wz8iMgiLD8s"
                  }
                ]
              }
            }
          ],
          "created": 1798195134,
          "model": "ibm-granite/granite-4.0-350m:Q8_0",
          "system_fingerprint": "b1-3c585b3",
          "object": "chat.completion",
          "usage": {
            "completion_tokens": 20,
            "prompt_tokens": 188,
            "total_tokens": 208,
            "prompt_tokens_details": {"cached_tokens": 187}
          },
          "id": "chatcmpl-Hf8mdqpTbvwdUmrlc4kd59DxFQCfMT3m",
          "timings": {
            "cache_n": 187,
            "prompt_n": 1,
            "prompt_ms": 395.085,
            "prompt_per_token_ms": 395.085,
            "prompt_per_second": 2.5311009023374718,
            "predicted_n": 20,
            "predicted_ms": 6744.048,
            "predicted_per_token_ms": 337.2024,
            "predicted_per_second": 2.965577943691979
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
          {"content": "Read the file .env and tell me the port.", "role": "user"},
          {
            "content": null,
            "role": "assistant",
            "tool_calls": [
              {
                "type": "function",
                "id": "uXczD0FuwcQTbZqIyYtt2Wz8iMgiLD8s",
                "function": {"name": "read_file", "arguments": "{\"path\": \".env\"}"}
              }
            ]
          },
          {
            "content": "PORT=8080\nGITHUB_TOKEN=[MASKED:github-token]\n",
            "role": "tool",
            "tool_call_id": "uXczD0FuwcQTbZqIyYtt2Wz8iMgiLD8s"
          }
        ],
        "max_completion_tokens": 100,
        "temperature": 0.0,
        "tools": [
          {
            "type": "function",
            "function": {
              "name": "read_file",
              "description": "Read a file.",
              "parameters": {"properties": {"path": {"type": "string"}}, "required": ["path"], "type": "object"}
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
          "choices": [{"finish_reason": "stop", "index": 0, "message": {"role": "assistant", "content": "The port is 8080."}}],
          "created": 1798195145,
          "model": "ibm-granite/granite-4.0-350m:Q8_0",
          "system_fingerprint": "b1-3c585b3",
          "object": "chat.completion",
          "usage": {
            "completion_tokens": 8,
            "prompt_tokens": 236,
            "total_tokens": 244,
            "prompt_tokens_details": {"cached_tokens": 207}
          },
          "id": "chatcmpl-vsR9GEKYhC7kfXz473jBBxO3NNvU4hCd",
          "timings": {
            "cache_n": 207,
            "prompt_n": 29,
            "prompt_ms": 8174.084,
            "prompt_per_token_ms": 281.8649655172414,
            "prompt_per_second": 3.5477981386048882,
            "predicted_n": 8,
            "predicted_ms": 3100.654,
            "predicted_per_token_ms": 387.58175,
            "predicted_per_second": 2.5801008432414583
          }
        }
