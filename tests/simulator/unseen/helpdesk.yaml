# Blind, model-labelled questions for the invented tools of a small IT helpdesk app, as its developer would try them.
tools:
  get_ticket: [Fetch the details and current status of a ticket., {ticket_id: "Ticket ID, e.g. IT-1001"}]
  list_tickets: ["List tickets, optionally filtered by status.", {status open|pending|closed~: Only return tickets with this status}]
  assign_ticket: [Assign a ticket to a support agent., {ticket_id: Ticket ID, agent: Name of the agent}]
  set_priority: [修改工单的优先级, {ticket_id: 工单编号, priority low|medium|high|urgent: 新的优先级}]
  reset_password: [Send a password reset link to an employee., {username: The employee's login name}]
  check_service: [Check whether an internal service is up., {service vpn|email|wiki|wifi: Service to check}]
  get_asset: [根据资产编号查询设备的型号、使用人和保修期, {asset_tag: 资产编号，如 PC-0001}]
questions:
  What's the status of IT-2041?: get_ticket(ticket_id="IT-2041")
  ticket IT-1877: get_ticket(ticket_id="IT-1877")
  Any update on IT-3090? The user keeps chasing me: get_ticket(ticket_id="IT-3090")
  Show me the details of IT-1200 and IT-1201: get_ticket(ticket_id="IT-1200"), get_ticket(ticket_id="IT-1201")
  List all tickets: list_tickets()
  Which tickets are still open?: list_tickets(status="open")
  pending tickets: list_tickets(status="pending")
  Assign IT-2041 to Priya: assign_ticket(ticket_id="IT-2041", agent="Priya")
  Could you hand IT-1550 over to Marcus, please?: assign_ticket(ticket_id="IT-1550", agent="Marcus")
  Set the priority of IT-4002 to high: set_priority(ticket_id="IT-4002", priority="high")
  bump IT-4410 to urgent: set_priority(ticket_id="IT-4410", priority="urgent")
  Reset the password for jsmith: reset_password(username="jsmith")
  User akhan forgot her password again, send her a link: reset_password(username="akhan")
  Is the VPN down?: check_service(service="vpn")
  wiki status: check_service(service="wiki")
  Check whether email and wifi are working: check_service(service="email"), check_service(service="wifi")
  Who is using PC-0342?: get_asset(asset_tag="PC-0342")
  Is laptop NB-0077 still under warranty?: get_asset(asset_tag="NB-0077")
  Give IT-5120 to Elena and mark it low priority: assign_ticket(ticket_id="IT-5120", agent="Elena"), set_priority(ticket_id="IT-5120", priority="low")
  Show ticket IT-6001 >> Assign it to Tom: assign_ticket(ticket_id="IT-6001", agent="Tom")
  List the open tickets >> Now the closed ones: list_tickets(status="closed")
  Is the wiki up? >> And the VPN?: check_service(service="vpn")
  I need a password reset >> My username is dlee: reset_password(username="dlee")
  Don't reassign IT-7003, just show me its details: get_ticket(ticket_id="IT-7003")
  Hey, how's it going?:
  What can you help me with?:
  What does VPN stand for?:
  What makes a strong password?:
  Please don't reset jsmith's password:
  Priya did a great job on those tickets last week:
  Sleep is my top priority this weekend:
  Assign this ticket to someone:
  Reset a password:
  Order two new monitors for the design team:
  How much is a ticket to the Louvre?:
  Draft a short, polite email thanking a colleague:
  Check the wifi >> OK, that's all I needed:
  查一下工单 IT-2305: get_ticket(ticket_id="IT-2305")
  IT-1688 处理到哪一步了？: get_ticket(ticket_id="IT-1688")
  IT-9012 详情: get_ticket(ticket_id="IT-9012")
  把所有工单列出来: list_tickets()
  看看已关闭的工单有哪些: list_tickets(status="closed")
  列一下 pending 状态的工单: list_tickets(status="pending")
  把 IT-2305 分配给王磊: assign_ticket(ticket_id="IT-2305", agent="王磊")
  IT-3344 这单让李娜跟进吧: assign_ticket(ticket_id="IT-3344", agent="李娜")
  请将工单 IT-5566 的优先级改为紧急: set_priority(ticket_id="IT-5566", priority="urgent")
  IT-7210 不着急，调成低优先级: set_priority(ticket_id="IT-7210", priority="low")
  帮 zhangwei 重置一下密码: reset_password(username="zhangwei")
  我密码忘了，账号是 liuyang: reset_password(username="liuyang")
  VPN 是不是又挂了: check_service(service="vpn")
  麻烦看下邮件服务正不正常: check_service(service="email")
  wiki 和 wifi 现在都能用吗: check_service(service="wiki"), check_service(service="wifi")
  PC-0518 是谁在用？: get_asset(asset_tag="PC-0518")
  NB-0231 保修期: get_asset(asset_tag="NB-0231")
  查下 PC-0101 和 PC-0102 的型号: get_asset(asset_tag="PC-0101"), get_asset(asset_tag="PC-0102")
  IT-8080 转给陈静，优先级设为高: assign_ticket(ticket_id="IT-8080", agent="陈静"), set_priority(ticket_id="IT-8080", priority="high")
  重置 wangfang 的密码，顺便检查下 VPN: reset_password(username="wangfang"), check_service(service="vpn")
  看下工单 IT-4321 >> 把它的优先级调到中: set_priority(ticket_id="IT-4321", priority="medium")
  查询设备 PC-0900 >> 那 PC-0901 呢: get_asset(asset_tag="PC-0901")
  帮我查个工单 >> IT-6543: get_ticket(ticket_id="IT-6543")
  把 IT-1111 派给赵强 >> IT-1112 也给他: assign_ticket(ticket_id="IT-1112", agent="赵强")
  给 sunli 发个重置密码的链接: reset_password(username="sunli")
  在吗？:
  辛苦啦，下班了:
  内存和硬盘有什么区别？:
  一般公司的工单优先级是怎么划分的？:
  IT-2305 先不要分配给王磊:
  不用重置了，密码我想起来了:
  今天工单也太多了，累死我了:
  新来的同事夸咱们的 wiki 写得好:
  帮我改一下工单的优先级:
  查一下这台电脑的保修期:
  帮我订一间下午三点的会议室:
  我还剩几天年假？:
  查工单 IT-2020 >> 收到，没别的事了:
