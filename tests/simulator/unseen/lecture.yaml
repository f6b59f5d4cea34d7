# Blind, model-labelled questions for the tools in tools/: what a lecturer and students type at a live demo.
questions:
  OK class, let's start simple. What's the weather in Chengdu?: get_weather(city="Chengdu")
  Do I need an umbrella in London right now?: get_weather(city="London")
  Tokyo weather: get_weather(city="Tokyo")
  Which is warmer right now, Rome or Paris?: get_weather(city="Rome"), get_weather(city="Paris")
  Will it rain in Hangzhou tomorrow?: get_weather_and_forecast(city="Hangzhou", include_forecast=True)
  Use get_weather2 to look up Shanghai: get_weather2(city="Shanghai")
  My sister lives in Sydney. What time is it there?: get_time(city="Sydney")
  Could you give me the local time and the weather in Tokyo?: get_time(city="Tokyo"), get_weather(city="Tokyo")
  how's Tesla stock doing: get_stock_price(company="Tesla")
  What was Google's average share price over the past month?: get_stock_price(company="Google", timeframe="month")
  Has Microsoft been in the news lately?: search_news(company="Microsoft")
  Read us the top headlines: get_news()
  What's the sum of 4821 and 3979?: add(a=4821, b=3979)
  1234 * 5678: calculator(operation="multiply", a=1234, b=5678)
  Subtract 387 from 2050: calculator(operation="subtract", a=2050, b=387)
  Use the divide tool on 10 and 0 so we can see the error: divide(a=10, b=0)
  Pull up the profile for user 1001: get_user_info(user_id="1001")
  I need to fly from Shanghai to Chengdu tomorrow: search_flights(origin="Shanghai", destination="Chengdu", date=TOMORROW)
  Find me a mechanical keyboard for under 400 yuan: search_products(query="mechanical keyboard", max_price=400)
  Search the web for quantum computing: async_search(query="quantum computing")
  What's the weather in Beijing? >> And Shenzhen?: get_weather(city="Shenzhen")
  What time is it in Paris? >> What's the weather like there?: get_weather(city="Paris")
  Apple stock price >> Now do the same for Alibaba: get_stock_price(company="Alibaba")
  Show me flights from London to Rome tomorrow >> What about from Paris instead?: search_flights(origin="Paris", destination="Rome", date=TOMORROW)
  Skip the weather, just tell me the time in London: get_time(city="London")
  Good morning everyone, welcome to week five:
  Explain function calling to a first-year student:
  What's the difference between weather and climate?:
  Don't call any tools, just say hello to the class:
  We only have time for one more question:
  What is the capital of Australia?:
  Why can't you divide by zero?:
  Write a haiku about rain in Tokyo:
  Email the slides to my students:
  Can you look up a flight for me?:
  What's the weather like?:
  Good news, the exam has been moved to Friday:
  What's the weather in Rome? >> Great, thanks. That's how a tool call works, folks:
  同学们看好了，杭州现在天气怎么样？: get_weather(city="杭州")
  广州这会儿热不热啊: get_weather(city="广州")
  成都 天气: get_weather(city="成都")
  分别查一下北京和上海的天气: get_weather(city="北京"), get_weather(city="上海")
  深圳明天会不会下雨？: get_weather_and_forecast(city="深圳", include_forecast=True)
  请用 get_weather1 查一下伦敦的天气: get_weather1(city="伦敦")
  纽约那边现在几点了: get_time(city="纽约")
  巴黎现在几点，天气如何？: get_time(city="巴黎"), get_weather(city="巴黎")
  腾讯现在多少钱一股？: get_stock_price(company="腾讯")
  麻烦看下微软本周的股价: get_stock_price(company="微软", timeframe="week")
  特斯拉最近有啥新闻: search_news(company="特斯拉")
  今天有什么大新闻吗: get_news()
  算一下 3768 加 4597 等于几: add(a=3768, b=4597)
  789乘以456是多少: calculator(operation="multiply", a=789, b=456)
  9000 减去 2764 还剩多少？: calculator(operation="subtract", a=9000, b=2764)
  查查 ID 是 1002 的那个用户: get_user_info(user_id="1002")
  明天北京飞广州有哪些航班: search_flights(origin="北京", destination="广州", date=TOMORROW)
  我想买个无线耳机，预算 600 块: search_products(query="无线耳机", max_price=600)
  上网搜一下注意力机制: async_search(query="注意力机制")
  上海天气怎么样 >> 那东京呢？: get_weather(city="东京")
  查一下谷歌的股价 >> 它最近有什么新闻？: search_news(company="谷歌")
  伦敦现在几点 >> 换成悉尼试试: get_time(city="悉尼")
  帮我查下天气 >> 杭州: get_weather(city="杭州")
  苹果和谷歌的股价各是多少: get_stock_price(company="苹果"), get_stock_price(company="谷歌")
  大家好，我们开始上课:
  你都能干些什么？:
  大模型是怎么决定要不要调用工具的？:
  先不用查北京的天气了:
  今天天气真好，都不想上课了:
  时间过得真快，马上就下课了:
  股票和债券有什么区别？:
  把“上海今天天气很好”翻译成英文:
  帮我定一个十分钟的闹钟:
  帮我查一下股价:
  我想查去成都的机票:
  请大家把手机调成静音:
  深圳天气如何 >> 好的，明白了，谢谢:
