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
        "messages": [{"content": "What is the weather in Oslo?", "role": "user"}],
        "max_completion_tokens": 100,
        "temperature": 0.0,
        "tools": [
          {
            "type": "function",
            "function": {
              "name": "get_weather",
              "description": "Get the weather in a city.",
              "parameters": {"properties": {"city": {"type": "string"}}, "required": ["city"], "type": "object"}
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
                    "function": {"name": "get_weather", "arguments": "{\"city\": \"Oslo\"}"},
                    "id": "ET9Gz7yg4axjkoFrg8ZbLCPUv8yvN5Bt"
                  }
                ]
              }
            }
          ],
          "created": 1798194246,
          "model": "ibm-granite/granite-4.0-350m:Q8_0",
          "system_fingerprint": "b1-3c585b3",
          "object": "chat.completion",
          "usage": {
            "completion_tokens": 21,
            "prompt_tokens": 187,
            "total_tokens": 208,
            "prompt_tokens_details": {"cached_tokens": 0}
          },
          "id": "chatcmpl-MImw8Nf8YGb8lfWuL6wLSjVMSJdw0zcj",
          "timings": {
            "cache_n": 0,
            "prompt_n": 187,
            "prompt_ms": 8746.746,
            "prompt_per_token_ms": 46.77404278074866,
            "prompt_per_second": 21.379379257154604,
            "predicted_n": 21,
            "predicted_ms": 8276.823,
            "predicted_per_token_ms": 394.1344285714286,
            "predicted_per_second": 2.5372053987381387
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
          {"content": "What is the weather in Oslo?", "role": "user"},
          {
            "content": null,
            "role": "assistant",
            "tool_calls": [
              {
                "type": "function",
                "id": "ET9Gz7yg4axjkoFrg8ZbLCPUv8yvN5Bt",
                "function": {"name": "get_weather", "arguments": "{\"city\": \"Oslo\"}"}
              }
            ]
          },
          {"content": "Snow, -3 C", "role": "tool", "tool_call_id": "ET9Gz7yg4axjkoFrg8ZbLCPUv8yvN5Bt"}
        ],
        "max_completion_tokens": 100,
        "temperature": 0.0,
        "tools": [
          {
            "type": "function",
            "function": {
              "name": "get_weather",
              "description": "Get the weather in a city.",
              "parameters": {"properties": {"city": {"type": "string"}}, "required": ["city"], "type": "object"}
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
              "message": {"role": "assistant", "content": "The weather in Oslo today is snow, with a temperature of -3°C."}
            }
          ],
          "created": 1798194259,
          "model": "ibm-granite/granite-4.0-350m:Q8_0",
          "system_fingerprint": "b1-3c585b3",
          "object": "chat.completion",
          "usage": {
            "completion_tokens": 17,
            "prompt_tokens": 227,
            "total_tokens": 244,
            "prompt_tokens_details": {"cached_tokens": 207}
          },
          "id": "chatcmpl-8LeogouhSnVLFBcbDmNYlTNr02IzYwZZ",
          "timings": {
            "cache_n": 207,
            "prompt_n": 20,
            "prompt_ms": 5644.416,
            "prompt_per_token_ms": 282.2208,
            "prompt_per_second": 3.543324942739869,
            "predicted_n": 17,
            "predicted_ms": 7126.196,
            "predicted_per_token_ms": 419.188,
            "predicted_per_second": 2.3855644722654272
          }
        }
