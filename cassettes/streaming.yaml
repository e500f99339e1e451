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
        "stream": true,
        "messages": [{"content": "What is the weather in Lima?", "role": "user"}],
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
      - text/event-stream
    body:
      string: |+
        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798194304,"id":"chatcmpl-l6CmBaFKL25p4jNafO7QTXgzJlpr6GMK","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"FUOhApm9g74rKBa4cZZhc2K5PL7lprt4","type":"function","function":{"name":"get_weather","arguments":"{"}}]}}],"created":1798194308,"id":"chatcmpl-l6CmBaFKL25p4jNafO7QTXgzJlpr6GMK","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798194309,"id":"chatcmpl-l6CmBaFKL25p4jNafO7QTXgzJlpr6GMK","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"city"}}]}}],"created":1798194310,"id":"chatcmpl-l6CmBaFKL25p4jNafO7QTXgzJlpr6GMK","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798194310,"id":"chatcmpl-l6CmBaFKL25p4jNafO7QTXgzJlpr6GMK","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":" \""}}]}}],"created":1798194311,"id":"chatcmpl-l6CmBaFKL25p4jNafO7QTXgzJlpr6GMK","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"L"}}]}}],"created":1798194311,"id":"chatcmpl-l6CmBaFKL25p4jNafO7QTXgzJlpr6GMK","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"ima"}}]}}],"created":1798194312,"id":"chatcmpl-l6CmBaFKL25p4jNafO7QTXgzJlpr6GMK","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\"}"}}]}}],"created":1798194312,"id":"chatcmpl-l6CmBaFKL25p4jNafO7QTXgzJlpr6GMK","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798194313,"id":"chatcmpl-l6CmBaFKL25p4jNafO7QTXgzJlpr6GMK","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":175,"prompt_n":12,"prompt_ms":4208.058,"prompt_per_token_ms":350.6715,"prompt_per_second":2.8516717212547924,"predicted_n":21,"predicted_ms":8142.167,"predicted_per_token_ms":387.72223809523814,"predicted_per_second":2.579165964048637}}

        data: [DONE]

- request:
    method: POST
    uri: http://127.0.0.1/v1/chat/completions
    body: |-
      {
        "model": "granite",
        "stream": true,
        "messages": [
          {"content": "What is the weather in Lima?", "role": "user"},
          {
            "content": null,
            "role": "assistant",
            "tool_calls": [
              {
                "type": "function",
                "id": "FUOhApm9g74rKBa4cZZhc2K5PL7lprt4",
                "function": {"name": "get_weather", "arguments": "{\"city\": \"Lima\"}"}
              }
            ]
          },
          {"content": "Sunny, 24 C", "role": "tool", "tool_call_id": "FUOhApm9g74rKBa4cZZhc2K5PL7lprt4"}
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
      - text/event-stream
    body:
      string: |+
        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798194318,"id":"chatcmpl-qP33sCau0goxCtDyEKzkIOQkLHYr7JXW","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"The"}}],"created":1798194318,"id":"chatcmpl-qP33sCau0goxCtDyEKzkIOQkLHYr7JXW","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" weather"}}],"created":1798194318,"id":"chatcmpl-qP33sCau0goxCtDyEKzkIOQkLHYr7JXW","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" in"}}],"created":1798194318,"id":"chatcmpl-qP33sCau0goxCtDyEKzkIOQkLHYr7JXW","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" Lima"}}],"created":1798194319,"id":"chatcmpl-qP33sCau0goxCtDyEKzkIOQkLHYr7JXW","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" today"}}],"created":1798194319,"id":"chatcmpl-qP33sCau0goxCtDyEKzkIOQkLHYr7JXW","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" is"}}],"created":1798194319,"id":"chatcmpl-qP33sCau0goxCtDyEKzkIOQkLHYr7JXW","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" sunny"}}],"created":1798194320,"id":"chatcmpl-qP33sCau0goxCtDyEKzkIOQkLHYr7JXW","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" with"}}],"created":1798194320,"id":"chatcmpl-qP33sCau0goxCtDyEKzkIOQkLHYr7JXW","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" a"}}],"created":1798194320,"id":"chatcmpl-qP33sCau0goxCtDyEKzkIOQkLHYr7JXW","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" temperature"}}],"created":1798194321,"id":"chatcmpl-qP33sCau0goxCtDyEKzkIOQkLHYr7JXW","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" of"}}],"created":1798194321,"id":"chatcmpl-qP33sCau0goxCtDyEKzkIOQkLHYr7JXW","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" "}}],"created":1798194322,"id":"chatcmpl-qP33sCau0goxCtDyEKzkIOQkLHYr7JXW","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"24"}}],"created":1798194322,"id":"chatcmpl-qP33sCau0goxCtDyEKzkIOQkLHYr7JXW","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"°C"}}],"created":1798194322,"id":"chatcmpl-qP33sCau0goxCtDyEKzkIOQkLHYr7JXW","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798194323,"id":"chatcmpl-qP33sCau0goxCtDyEKzkIOQkLHYr7JXW","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}

        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798194323,"id":"chatcmpl-qP33sCau0goxCtDyEKzkIOQkLHYr7JXW","model":"ibm-granite/granite-4.0-350m:Q8_0","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":207,"prompt_n":21,"prompt_ms":5173.258,"prompt_per_token_ms":246.34561904761904,"prompt_per_second":4.059337462001702,"predicted_n":16,"predicted_ms":5175.51,"predicted_per_token_ms":323.469375,"predicted_per_second":3.091482771746166}}

        data: [DONE]

...
