# Model-labelled conversation for the tools in tools/.
questions:
  What's the weather doing in Edinburgh this afternoon?: get_weather(city="Edinburgh")
  Quick question, is it cold in Helsinki?: get_weather(city="Helsinki")
  I'd love to know the weather in Naples: get_weather(city="Naples")
  How many degrees is it in Phoenix?: get_weather(city="Phoenix")
  Is it cloudy over Amsterdam?: get_weather(city="Amsterdam")
  weather london: get_weather(city="london")
  Weather report for Zurich please: get_weather(city="Zurich")
  What are the weather conditions in Kyiv?: get_weather(city="Kyiv")
  Forecast for Munich?: get_weather_and_forecast(city="Munich", include_forecast=True)
  Any idea what time it is in Honolulu?: get_time(city="Honolulu")
  What's the time over in Perth?: get_time(city="Perth")
  Current time in Bangkok and Hanoi: get_time(city="Bangkok"), get_time(city="Hanoi")
  How much is one share of Apple?: get_stock_price(company="Apple")
  Could I have Oracle's stock price?: get_stock_price(company="Oracle")
  What's new with Tesla in the news?: search_news(company="Tesla")
  Find me some news articles about Boeing: search_news(company="Boeing")
  Give me today's top stories and headlines: get_news()
  Compute 48 divided by 6: calculator(operation="divide", a=48, b=6)
  What does 35 plus 65 equal?: add(a=35, b=65)
  Help me multiply 25 and 16: calculator(operation="multiply", a=25, b=16)
  Tell me about user 1001: get_user_info(user_id="1001")
  Which flights go from Madrid to Lisbon tomorrow?: search_flights(origin="Madrid", destination="Lisbon", date=TOMORROW)
  Search products for a desk lamp under 150: search_products(query="desk lamp", max_price=150)
  Look online for Python packaging tips: async_search(query="Python packaging tips")
  Is Lisbon sunnier than Porto?: get_weather(city="Lisbon"), get_weather(city="Porto")
  Tell me the time in Rome, then sing me a song: get_time(city="Rome")
  Don't bother with the weather in Paris:
  I never asked for Apple's stock price:
  No more news, thank you:
  Stop checking the time:
  The weather in Glasgow ruined my holiday:
  My dad watches the news every night:
  We're running out of time:
  It's raining cats and dogs:
  Perfect weather for a barbecue:
  Better luck next time:
  Old news, buddy:
  I sold my Tesla shares last year:
  He flew from Paris to Rome on Friday:
  Two plus two was my first sum:
  Do you enjoy rainy weather?:
  What makes the weather change?:
  How are stock prices determined?:
  When was the first flight?:
  Can you make up a fake headline?:
  Give me a word that rhymes with time:
  What's a good name for a weather app?:
  Weather in Quito? >> And Bogota?: get_weather(city="Bogota")
  Weather in Quito? >> OK, and the time?: get_time(city="Quito")
  Weather in Quito? >> Sounds chilly:
  Weather in Quito and Lima? >> Which should I visit?:
  Weather in Quito? >> Is that normal weather?:
  What is 6 times 7? >> Are you sure?:
  Sony's stock price? >> How about Nintendo?: get_stock_price(company="Nintendo")
  What time is it? >> Vancouver, please: get_time(city="Vancouver")
  What time is it? >> Forget it:
  郑州今天什么天气: get_weather(city="郑州")
  请问一下拉萨现在冷不冷？: get_weather(city="拉萨")
  贵阳的天气情况如何: get_weather(city="贵阳")
  帮我瞧瞧宁波天气: get_weather(city="宁波")
  现在三亚的温度是多少？: get_weather(city="三亚")
  今天无锡有雨吗: get_weather(city="无锡")
  我想了解下兰州的天气: get_weather(city="兰州")
  北京今天天气怎么样，适合出门吗？: get_weather(city="北京")
  查查深圳未来的天气预报: get_weather_and_forecast(city="深圳", include_forecast=True)
  旧金山现在是几点呀？: get_time(city="旧金山")
  麻烦告诉我多伦多的当前时间: get_time(city="多伦多")
  北京时间现在几点: get_time(city="北京")
  京东今天的股价怎么样: get_stock_price(company="京东", timeframe="today")
  查一查亚马逊股票的价格: get_stock_price(company="亚马逊")
  字节跳动最近有哪些新闻？: search_news(company="字节跳动")
  说说今天的新闻吧: get_news()
  99 乘以 99 等于多少: calculator(operation="multiply", a=99, b=99)
  帮我算一下 360 除以 9 的结果: calculator(operation="divide", a=360, b=9)
  十五加二十七: add(a=15, b=27)
  查看 1001 号用户的详细信息: get_user_info(user_id="1001")
  看看明天南京到昆明有哪些航班: search_flights(origin="南京", destination="昆明", date=TOMORROW)
  搜一下 200 块以内的蓝牙耳机: search_products(query="蓝牙耳机", max_price=200)
  网上搜搜 LangGraph 教程: async_search(query="LangGraph 教程")
  南京跟合肥哪儿更冷: get_weather(city="南京"), get_weather(city="合肥")
  不用管北京，查天津的天气: get_weather(city="天津")
  我可没说要看股价:
  新闻就别念了:
  暂时不查机票:
  今年夏天天气热得要命:
  我爸每天都看新闻:
  时间来不及了:
  抓紧时间干活:
  下雨天堵车:
  股价这东西说不准:
  他上周坐飞机去了成都:
  好天气带来好心情:
  你讨厌下雨吗？:
  天气是怎么预测的？:
  股价由什么决定？:
  飞机是谁发明的:
  编一条搞笑新闻:
  用“时间”组个词:
  郑州天气 >> 洛阳呢: get_weather(city="洛阳")
  郑州天气 >> 那现在几点了？: get_time(city="郑州")
  郑州天气 >> 听起来挺舒服:
  郑州和洛阳的天气 >> 去哪个好？:
  郑州天气 >> 这天气正常吗？:
  6 乘以 7 >> 你确定吗:
  京东的股价 >> 拼多多呢？: get_stock_price(company="拼多多")
  现在几点 >> 温哥华: get_time(city="温哥华")
  现在几点 >> 没事了:
