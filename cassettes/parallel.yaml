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
        "messages": [{"content": "Get the weather in Oslo and in Lima.", "role": "user"}],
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
                    "id": "n2sJrlbvvIPlVAJgoJxiNHUV5VTNsIhM"
                  },
                  {
                    "type": "function",
                    "function": {"name": "get_weather", "arguments": "{\"city\": \"Lima\"}"},
                    "id": "nupET57W7zeXmGaofAdXJgioQCKmOZvs"
                  }
                ]
              }
            }
          ],
          "created": 1798194280,
          "model": "ibm-granite/granite-4.0-350m:Q8_0",
          "system_fingerprint": "b1-3c585b3",
          "object": "chat.completion",
          "usage": {
            "completion_tokens": 42,
            "prompt_tokens": 189,
            "total_tokens": 231,
            "prompt_tokens_details": {"cached_tokens": 175}
          },
          "id": "chatcmpl-bJdYHk7Esyd5szAOA0zkp5iVvPuSO6j7",
          "timings": {
            "cache_n": 175,
            "prompt_n": 14,
            "prompt_ms": 3664.444,
            "prompt_per_token_ms": 261.746,
            "prompt_per_second": 3.8204977344448436,
            "predicted_n": 42,
            "predicted_ms": 17443.851,
            "predicted_per_token_ms": 415.32978571428566,
            "predicted_per_second": 2.4077252207669053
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
          {"content": "Get the weather in Oslo and in Lima.", "role": "user"},
          {
            "content": null,
            "role": "assistant",
            "tool_calls": [
              {
                "type": "function",
                "id": "n2sJrlbvvIPlVAJgoJxiNHUV5VTNsIhM",
                "function": {"name": "get_weather", "arguments": "{\"city\": \"Oslo\"}"}
              },
              {
                "type": "function",
                "id": "nupET57W7zeXmGaofAdXJgioQCKmOZvs",
                "function": {"name": "get_weather", "arguments": "{\"city\": \"Lima\"}"}
              }
            ]
          },
          {"content": "Snow, -3 C", "role": "tool", "tool_call_id": "n2sJrlbvvIPlVAJgoJxiNHUV5VTNsIhM"},
          {"content": "Sunny, 24 C", "role": "tool", "tool_call_id": "nupET57W7zeXmGaofAdXJgioQCKmOZvs"}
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
              "message": {
                "role": "assistant",
                "content": "Oslo is currently 3°C with snow, and Lima is currently 24°C with sunny weather."
              }
            }
          ],
          "created": 1798194300,
          "model": "ibm-granite/granite-4.0-350m:Q8_0",
          "system_fingerprint": "b1-3c585b3",
          "object": "chat.completion",
          "usage": {
            "completion_tokens": 22,
            "prompt_tokens": 261,
            "total_tokens": 283,
            "prompt_tokens_details": {"cached_tokens": 230}
          },
          "id": "chatcmpl-dK0OHONCu9ZVoMWpjfBzVF2bhqnk6Dhf",
          "timings": {
            "cache_n": 230,
            "prompt_n": 31,
            "prompt_ms": 9953.878,
            "prompt_per_token_ms": 321.09283870967744,
            "prompt_per_second": 3.1143640699634854,
            "predicted_n": 22,
            "predicted_ms": 9639.115,
            "predicted_per_token_ms": 438.1415909090909,
            "predicted_per_second": 2.28236720902282
          }
        }
