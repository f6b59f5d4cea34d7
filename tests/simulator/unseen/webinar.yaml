# Blind, model-labelled questions for the tools in tools/: what a webinar's host and its chat audience type.
questions:
  Someone in the chat wants the weather for New York: get_weather(city="New York")
  is it cold in beijing rn: get_weather(city="beijing")
  Greetings from Paris! How's the weather over in Shanghai?: get_weather(city="Shanghai")
  Weather for London, Tokyo and Rome please: get_weather(city="London"), get_weather(city="Tokyo"), get_weather(city="Rome")
  Give me tomorrow's forecast for New York in Fahrenheit: get_weather_and_forecast(city="New York", unit="fahrenheit", include_forecast=True)
  current time Shenzhen: get_time(city="Shenzhen")
  We have viewers in London and Sydney. What time is it for them?: get_time(city="London"), get_time(city="Sydney")
  What's Alibaba trading at?: get_stock_price(company="Alibaba")
  Compare the stock prices of Apple and Microsoft: get_stock_price(company="Apple"), get_stock_price(company="Microsoft")
  Get me Tesla's share price and any news about them: get_stock_price(company="Tesla"), search_news(company="Tesla")
  Dig up some news about Tencent for me: search_news(company="Tencent")
  Anything big in the news today?: get_news()
  19.99 + 245.5 = ?: add(a=19.99, b=245.5)
  Would you mind multiplying 347 by 82?: calculator(operation="multiply", a=347, b=82)
  what's 7315 minus 968: calculator(operation="subtract", a=7315, b=968)
  Which city does user 1002 live in?: get_user_info(user_id="1002")
  Look up users 1001 and 1002: get_user_info(user_id="1001"), get_user_info(user_id="1002")
  Any flights to Tokyo from Beijing today?: search_flights(origin="Beijing", destination="Tokyo", date=TODAY)
  Does the shop sell wired headphones?: search_products(query="wired headphones")
  Can you look up LangGraph online?: async_search(query="LangGraph")
  Weather in Guangzhou? >> And tomorrow?: get_weather_and_forecast(city="Guangzhou", include_forecast=True)
  What's Tencent's stock price? >> How about the monthly average?: get_stock_price(company="Tencent", timeframe="month")
  I'm shopping for a laptop >> Only ones below 5000 yuan: search_products(query="laptop", max_price=5000)
  What time is it in Rome? >> Sorry, I meant Paris: get_time(city="Paris")
  Can everyone hear me OK?:
  Will the recording be shared afterwards?:
  lol that was fast:
  Who founded Microsoft?:
  No need to check Apple's stock, I already know it:
  My flight from London was delayed, sorry I'm late:
  I'd like to add one more point before the Q&A:
  How do I write a weather tool in Python?:
  I'm a bit under the weather today, so bear with me:
  Book me a hotel room in Paris for Friday:
  Get a user's profile:
  Tell the audience a joke about the stock market:
  Show me the headlines >> Cool, moving on to the next slide:
  弹幕有人问深圳的天气，帮忙查一下: get_weather(city="深圳")
  伦敦现在下雨没: get_weather(city="伦敦")
  请问北京现在气温多少度？: get_weather(city="北京")
  杭州跟成都现在哪个更暖和: get_weather(city="杭州"), get_weather(city="成都")
  上海明天天气预报: get_weather_and_forecast(city="上海", include_forecast=True)
  东京时间: get_time(city="东京")
  罗马和纽约现在分别是几点？: get_time(city="罗马"), get_time(city="纽约")
  特斯拉股价多少了: get_stock_price(company="特斯拉")
  看看苹果这个月的平均股价: get_stock_price(company="苹果", timeframe="month")
  查下微软的股价，顺便看看它的新闻: get_stock_price(company="微软"), search_news(company="微软")
  有没有关于腾讯的最新消息？: search_news(company="腾讯")
  来点今日头条新闻: get_news()
  1588+2699等于多少: add(a=1588, b=2699)
  帮我算算 128×365: calculator(operation="multiply", a=128, b=365)
  用 calculator 算 1440 除以 32: calculator(operation="divide", a=1440, b=32)
  用户1001叫什么名字: get_user_info(user_id="1001")
  帮我看看明天从杭州去深圳的机票: search_flights(origin="杭州", destination="深圳", date=TOMORROW)
  有没有3000元以内的手机: search_products(query="手机", max_price=3000)
  商城里机械键盘卖多少钱？: search_products(query="机械键盘")
  帮我在网上搜搜向量数据库: async_search(query="向量数据库")
  不查股价了，看下广州的天气吧: get_weather(city="广州")
  查一下用户 1001 的资料 >> 1002 呢: get_user_info(user_id="1002")
  巴黎天气咋样 >> 那边现在几点？: get_time(city="巴黎")
  查一下上海到北京的航班 >> 明天的: search_flights(origin="上海", destination="北京", date=TOMORROW)
  谷歌有什么新闻 >> 再看看微软的: search_news(company="微软")
  主播好，声音有点小:
  666，讲得真不错:
  你背后用的是哪个模型？:
  苹果公司是哪一年成立的？:
  别搜新闻了，咱们继续往下讲:
  我昨天刚从上海飞到北京，累死了:
  想进群的朋友加一下助教微信:
  这个功能对用户很友好:
  天气预报为什么经常不准？:
  帮我点一杯咖啡送到公司:
  帮我把两个数加起来:
  写一首关于杭州的小诗:
  腾讯股价多少 >> 行，今天的演示就到这儿:
